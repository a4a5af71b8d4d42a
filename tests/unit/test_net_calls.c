/* HTTP calls, with the test in the node's place. */
#include "base/memory.h"
#include "base/process.h"
#include "base/text.h"
#include "net/client/response.h"
#include "support/caller.h"
#include "support/puppet.h"
#include "support/unit.h"

/* Makes a GET of a whole URL, answers with these bytes, and closes. */
static struct message outcome_of(const char *answer)
{
    SCOPED(caller) caller = caller_start(NULL);
    SCOPED(puppet) puppet = puppet_listen();
    struct url url = puppet_url(puppet.port, "http://127.0.0.1", "/rates.xml?d=1");
    net_call(caller.mailbox, &url, "", NULL);
    SCOPED(talk) talk = talk_accept(&puppet);
    assert_true(text_starts_with(talk_read_head(&talk), "GET /rates.xml?d=1 HTTP/1.1\r\n"));
    talk_write(&talk, answer, strlen(answer));
    talk_clear(&talk);
    struct message message;
    assert_true(net_wait(caller.mailbox, patience_for(PUPPET_PATIENCE_MS, NULL), &message));
    return message;
}

static void assert_response(const char *answer, int status, const char *body)
{
    SCOPED(message) message = outcome_of(answer);
    assert_string_equal(fault_name(message.fault), "none");
    assert_int_equal(message.status, status);
    assert_string_equal(buf_text(&message.body), body);
}

static void assert_fault(const char *answer, enum fault fault)
{
    SCOPED(message) message = outcome_of(answer);
    assert_string_equal(fault_name(message.fault), fault_name(fault));
}

TEST(a_body_may_be_counted_chunked_empty_or_ended_by_closing)
{
    assert_response("HTTP/1.1 409 \r\nContent-Length: 2\r\n\r\n{}", 409, "{}");
    assert_response("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n", 200, "");
    assert_response("HTTP/1.0 200 OK\r\n\r\nall", 200, "all");
    assert_response(
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n2\r\nbc\r\n0\r\n\r\n", 200,
        "abc");
}

TEST(a_large_body_arrives_and_a_huge_one_is_a_flood)
{
    AUTO_FREE char *large =
        xasprintf("HTTP/1.1 200 OK\r\nContent-Length: 700000\r\n\r\n%700000d", 7);
    assert_response(large, 200, strstr(large, "\r\n\r\n") + 4);
    AUTO_FREE char *huge = xasprintf("HTTP/1.1 200 OK\r\n\r\n%*d", RESPONSE_BODY_MAX + 1, 7);
    assert_fault(huge, FAULT_FLOOD);
}

TEST(a_cut_body_a_redirect_and_a_lost_answer_are_faults)
{
    assert_fault("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{}", FAULT_PROTOCOL);
    assert_fault("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n", FAULT_PROTOCOL);
    assert_fault("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nffffffff\r\nab",
                 FAULT_FLOOD);
    assert_fault("HTTP/1.1 307 \r\nLocation: /else\r\nContent-Length: 0\r\n\r\n", FAULT_PROTOCOL);
    assert_fault("HTTP/1.1 200 \r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n{}",
                 FAULT_PROTOCOL);
    assert_fault("SSH-2.0\r\n", FAULT_PROTOCOL);
    assert_fault("", FAULT_DROPPED);
}

TEST(a_post_goes_below_the_api_with_its_whole_body)
{
    SCOPED(caller) caller = caller_start(NULL);
    SCOPED(puppet) puppet = puppet_listen();
    struct url url = puppet_url(puppet.port, "http://127.0.0.1", "/krog/");
    AUTO_FREE char *json = xasprintf("%200000d", 7);
    net_ticket ticket = net_call(caller.mailbox, &url, "/note", json);
    SCOPED(talk) talk = talk_accept(&puppet);
    assert_true(text_starts_with(talk_read_head(&talk), "POST /krog/note HTTP/1.1\r\n"));
    assert_non_null(strstr(talk.heard.data, "\r\nContent-Length: 200000\r\n"));
    assert_string_equal(talk_read(&talk, strlen(json)), json);
    talk_say(&talk, "HTTP/1.1 202 Accepted\r\nContent-Length: 2\r\n\r\n{}");
    assert_int_equal(caller_expect(&caller, ticket, MESSAGE_RESPONSE)->status, 202);
}

TEST(a_relay_is_asked_for_its_document_and_closing_ends_the_call)
{
    SCOPED(caller) caller = caller_start(NULL);
    SCOPED(puppet) puppet = puppet_listen();
    struct url url = puppet_url(puppet.port, "ws://127.0.0.1", "");
    net_ticket ticket = net_describe(caller.mailbox, &url);
    SCOPED(talk) talk = talk_accept(&puppet);
    assert_non_null(strstr(talk_read_head(&talk), "\r\nAccept: application/nostr+json\r\n"));
    net_close(caller.mailbox, ticket);
    assert_true(talk_ends(&talk));
    assert_false(net_poll(caller.mailbox, &caller.message));
}

static void answer_call(struct caller *caller, net_ticket ticket, struct talk *talk)
{
    assert_true(text_starts_with(talk_read_head(talk), "GET /a HTTP/1.1\r\n"));
    talk_say(talk, "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}");
    assert_string_equal(caller_expect(caller, ticket, MESSAGE_RESPONSE)->body.data, "{}");
}

TEST(a_connection_is_reused_and_if_it_was_dead_the_call_is_made_once_more)
{
    SCOPED(caller) caller = caller_start(&(struct net_setup){.reuse_ms = PUPPET_PATIENCE_MS});
    SCOPED(puppet) puppet = puppet_listen();
    struct url url = puppet_url(puppet.port, "http://127.0.0.1", "");
    net_ticket ticket = net_call(caller.mailbox, &url, "/a", NULL);
    SCOPED(talk) first = talk_accept(&puppet);
    answer_call(&caller, ticket, &first);
    answer_call(&caller, net_call(caller.mailbox, &url, "/a", NULL), &first);

    OWNED(mailbox) *guarded = mailbox_new(caller.net, false);
    net_call(guarded, &url, "/a", NULL);
    SCOPED(message) refusal = {0};
    assert_true(net_wait(guarded, patience_for(PUPPET_PATIENCE_MS, NULL), &refusal));
    assert_int_equal(refusal.fault, FAULT_ADDRESS);

    ticket = net_call(caller.mailbox, &url, "/a", NULL);
    talk_read_head(&first);
    talk_clear(&first);
    SCOPED(talk) second = talk_accept(&puppet);
    talk_read_head(&second);
    talk_clear(&second);
    assert_int_equal(caller_fault(&caller, ticket), FAULT_DROPPED);
}

TEST(what_follows_an_answer_is_never_taken_for_the_next)
{
    SCOPED(caller) caller = caller_start(&(struct net_setup){.reuse_ms = PUPPET_PATIENCE_MS});
    SCOPED(puppet) puppet = puppet_listen();
    struct url url = puppet_url(puppet.port, "http://127.0.0.1", "");
    net_ticket ticket = net_call(caller.mailbox, &url, "/a", NULL);
    SCOPED(talk) first = talk_accept(&puppet);
    talk_read_head(&first);
    talk_say(&first, "HTTP/1.1 204 \r\n\r\nHTTP/1.1 204 \r\n\r\n");
    assert_int_equal(caller_expect(&caller, ticket, MESSAGE_RESPONSE)->status, 204);
    ticket = net_call(caller.mailbox, &url, "/a", NULL);
    SCOPED(talk) second = talk_accept(&puppet);
    answer_call(&caller, ticket, &second);
}

TEST(a_call_ends_at_its_deadline)
{
    SCOPED(caller) caller = caller_start(&(struct net_setup){.call_ms = 50});
    SCOPED(puppet) puppet = puppet_listen();
    struct url url = puppet_url(puppet.port, "http://127.0.0.1", "");
    assert_int_equal(caller_fault(&caller, net_call(caller.mailbox, &url, "/note", "{}")),
                     FAULT_SILENT);
}

int main(void)
{
    process_init();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_may_be_counted_chunked_empty_or_ended_by_closing),
        cmocka_unit_test(a_large_body_arrives_and_a_huge_one_is_a_flood),
        cmocka_unit_test(a_cut_body_a_redirect_and_a_lost_answer_are_faults),
        cmocka_unit_test(a_post_goes_below_the_api_with_its_whole_body),
        cmocka_unit_test(a_relay_is_asked_for_its_document_and_closing_ends_the_call),
        cmocka_unit_test(a_connection_is_reused_and_if_it_was_dead_the_call_is_made_once_more),
        cmocka_unit_test(what_follows_an_answer_is_never_taken_for_the_next),
        cmocka_unit_test(a_call_ends_at_its_deadline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
