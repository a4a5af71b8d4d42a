/* The bodies of the node's API, as section 8 of the protocol spells them. */
#include "base/memory.h"
#include "core/ledger/act.h"
#include "core/wire/api.h"
#include "support/verdicts.h"

#define ZEROS "0000000000000000000000000000000000000000000000000000000000000000"

/* Checks the path and how the body starts, and that both are read as they were written. */
static void assert_request(struct api_request request, const char *path, const char *start)
{
    AUTO_FREE char *written_path = api_request_path(&request);
    AUTO_FREE char *body = api_request_body(&request);
    assert_string_equal(written_path, path);
    assert_true(start ? text_starts_with(body, start) : !body);
    AUTO_FREE char *proxied = xasprintf("/api%s", path);
    size_t length = body ? strlen(body) : 0;
    SCOPED(api_request) by_wrong_method;
    assert_false(api_request_parse(&by_wrong_method, !body, proxied, body, length));
    SCOPED(api_request) read;
    assert_true(api_request_parse(&read, body != NULL, proxied, body, length));
    AUTO_FREE char *path_again = api_request_path(&read);
    AUTO_FREE char *body_again = api_request_body(&read);
    assert_string_equal(path_again, path);
    assert_true(!body || text_equal(body_again, body));
}

TEST(requests_are_read_as_they_are_written)
{
    OWNED(event) *profile = profile_to_event(&(struct key){{1}}, "Ana", NULL, 1);
    OWNED(event) *event = act_join(&(struct digest){{2}}, &(struct key){{1}}, 1);
    event->signature.bytes[0] = 1;
    assert_request((struct api_request){API_PROOF, .account = {"world"}, .height = 7},
                   "/proof?acct=world&height=7", NULL);
    assert_request((struct api_request){API_NOTE, .event = event}, "/note", "{\"note\":{");
    assert_request((struct api_request){API_QUOTE, .from = {"USD"}}, "/quote",
                   "{\"from\":\"USD\"}");
    assert_request((struct api_request){API_ACT, .event = event, .has_invite = true}, "/act",
                   "{\"act\":{");
    assert_request((struct api_request){API_ATTEST, .event = profile}, "/attest", "{\"profile\":{");
    assert_request((struct api_request){API_LEG, .event = event, .height = 3, .link = "lb:"},
                   "/leg", "{\"height\":3,\"link\":\"lb:\",\"note\":{");
}

static void assert_answer(enum api_call call, int status, const char *body)
{
    SCOPED(api_answer) answer = api_answer_parse(call, status, body, strlen(body));
    assert_int_not_equal(answer.type, ANSWER_NONE);
    assert_int_equal(api_answer_status(&answer), status);
    AUTO_FREE char *again = api_answer_body(&answer);
    assert_string_equal(again, body);
}

TEST(answers_are_written_as_they_are_read)
{
    assert_answer(API_NOTE, 200, "{\"digest\":\"" ZEROS "\",\"height\":4,\"relays\":[]}");
    assert_answer(API_LEG, 202, "{\"digest\":\"" ZEROS "\",\"height\":4,\"relays\":[]}");
    assert_answer(API_ACT, 202, "{\"waiting\":true}");
    assert_answer(API_NOTE, 400, "{\"error\":\"duplicate\",\"height\":9}");
    assert_answer(API_NOTE, 429, "{\"error\":\"busy\"}");
    assert_answer(API_PROOF, 410, "{\"error\":\"too_old\"}");
    assert_answer(API_PROOF, 200, "{\"height\":1,\"line\":null,\"other\":null,\"siblings\":[]}");
    assert_answer(API_ATTEST, 200,
                  "{\"attest\":[\"attest\",\"" ZEROS "\",\"2026-12-23\",\"" ZEROS ZEROS
                  "\"],\"join\":[\"join\",\"2\"]}");
}

static enum api_answer_type type_of(enum api_call call, int status, const char *body)
{
    SCOPED(api_answer) answer = api_answer_parse(call, status, body, strlen(body));
    return answer.type;
}

TEST(other_answers_say_nothing)
{
    assert_int_equal(type_of(API_NOTE, 500, "{\"error\":\"no_cover\"}"), ANSWER_NONE);
    assert_int_equal(type_of(API_NOTE, 400, "{\"error\":\"fork\"}"), ANSWER_NONE);
    assert_int_equal(type_of(API_NOTE, 202, "{\"waiting\":true}"), ANSWER_NONE);
    assert_int_equal(type_of(API_PROOF, 200, "<html>"), ANSWER_NONE);
    assert_int_equal(type_of(API_QUOTE, 200, "{}"), ANSWER_NONE);
    assert_int_equal(type_of(API_ATTEST, 200, "{}"), ANSWER_NONE);
    assert_int_equal(type_of(API_NOTE, 429, "<html>"), ANSWER_REFUSAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(requests_are_read_as_they_are_written),
        cmocka_unit_test(answers_are_written_as_they_are_read),
        cmocka_unit_test(other_answers_say_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
