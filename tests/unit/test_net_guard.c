/* The pure parts of the net: the guard, the frame parser and the throttle. No socket is opened. */
#include "base/text.h"
#include "net/client/frame.h"
#include "net/server/throttle.h"
#include "support/unit.h"
#include "support/vectors.h"

#define ID "00000000000000000000000000000000000000000000000000000000000000ff"

static struct address address_of(const char *text)
{
    struct address address;
    assert_true(address_parse(&address, text));
    return address;
}

static void assert_class(const char *text, const char *expected)
{
    static const char *const names[] = {[ADDRESS_REFUSED] = "refused",
                                        [ADDRESS_LOOPBACK] = "loopback",
                                        [ADDRESS_PUBLIC] = "public"};
    struct address address = address_of(text);
    if (!text_equal(names[address_classify(&address)], expected))
        fail_msg("%s should be %s", text, expected);
}

TEST(addresses_are_classed_as_the_vectors_say)
{
    OWNED(cJSON) *links = vectors_load("links");
    assert_true(json_count(vector_at(links, "addresses")) > 0);
    FOR_EACH (each, links, "addresses")
        assert_class(vector_text(each, "address"), vector_text(each, "is"));
}

TEST(wrapped_and_special_addresses_are_refused)
{
    static const char *const refused[] = {
        "::10.0.0.1",  "::ffff:0:a00:1", "64:ff9b::7f00:1", "64:ff9b:1::1",    "2002:7f00:1::1",
        "2001::1",     "2001:db8::1",    "fec0::1",         "100.127.255.255", "198.19.0.1",
        "192.0.0.170", "203.0.113.9",    "240.0.0.1",       "0.1.2.3",         "100::1"};
    static const char *const public[] = {"64:ff9b::101:101", "2002:101:101::1", "::ffff:1.1.1.1",
                                         "223.255.255.255",  "2001:200::1",     "198.20.0.1"};
    for (size_t i = 0; i < ARRAY_LEN(refused); i++)
        assert_class(refused[i], "refused");
    for (size_t i = 0; i < ARRAY_LEN(public); i++)
        assert_class(public[i], "public");
}

TEST(only_allowed_addresses_are_kept_and_families_take_turns)
{
    static const char *const texts[] = {"2606:4700::1", "2606:4700::2", "10.0.0.1", "127.0.0.1",
                                        "1.1.1.1"};
    struct address_list found = {0};
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        found.items[found.count++] = address_of(texts[i]);
    struct address_list allowed = addresses_allowed(&found, false);
    assert_int_equal(allowed.count, 3);
    assert_string_equal(address_text(&allowed.items[0]).text, "2606:4700::1");
    assert_string_equal(address_text(&allowed.items[1]).text, "1.1.1.1");
    assert_int_equal(addresses_allowed(&found, true).count, 4);
}

static struct frame parsed(const char *text)
{
    return frame_parse(text, strlen(text));
}

TEST(frames_are_routed_however_they_are_spaced)
{
    struct frame event = parsed(" [ \"EVENT\" ,\n\"12\", {\"a\":1} ] ");
    assert_int_equal(event.type, FRAME_EVENT);
    assert_int_equal(event.subscription, 12);
    assert_memory_equal(event.event, " {\"a\":1}", event.event_length);
    assert_int_equal(parsed("[\"EOSE\",\"3\"]").type, FRAME_EOSE);
    assert_int_equal(parsed("[\"CLOSED\",\"3\",\"error: no\"]").type, FRAME_CLOSED);
    assert_true(parsed("[\"OK\",\"" ID "\", true, \"\"]").accepted);
    struct frame refusal = parsed("[\"OK\",\"" ID "\",false]");
    assert_int_equal(refusal.type, FRAME_OK);
    assert_false(refusal.accepted);
    assert_string_equal(digest_hex(&refusal.id).text, ID);
}

TEST(a_refusal_is_known_by_its_reason_in_any_frame)
{
    static const struct {
        const char *reason;
        enum fault fault;
    } cases[] = {
        {"rate-limited: slow down", FAULT_RATE_LIMITED},
        {"Subscription rejected: Too many filters", FAULT_TOO_MANY},
        {"invalid: created_at too late", FAULT_AHEAD},
        {"invalid: ephemeral event expired", FAULT_TOO_OLD},
        {"invalid: bad signature", FAULT_INVALID},
        {"auth-required: who are you?", FAULT_RESTRICTED},
    };
    static const char *const starts[] = {"\"OK\",\"" ID "\",false", "\"CLOSED\",\"3\"",
                                         "\"NOTICE\""};
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        for (size_t j = 0; j < ARRAY_LEN(starts); j++) {
            SCOPED(buf) text = {0};
            buf_addf(&text, "[%s,\"%s\"]", starts[j], cases[i].reason);
            assert_int_equal(parsed(buf_text(&text)).refusal, cases[i].fault);
        }
    }
    assert_int_equal(parsed("[\"CLOSED\",\"3\"]").refusal, FAULT_CLOSED);
    assert_int_equal(parsed("[\"OK\",\"" ID "\",true,\"pow: 9\"]").refusal, FAULT_NONE);
    assert_true(parsed("[\"OK\",\"" ID "\",false,\"mute: nobody listens\"]").accepted);
}

TEST(rubbish_is_no_frame)
{
    static const char *const rubbish[] = {"",
                                          "[",
                                          "]",
                                          "[]",
                                          "[\"EOSE\"]",
                                          "[\"EOSE\",\"3\"",
                                          "[\"EOSE\",3]",
                                          "[\"EOSE\",\"03\"]",
                                          "[\"EOSE\",\"3\" x]",
                                          "[\"EVENT\",\"3\"]",
                                          "[\"AUTH\",3]",
                                          ("[\"OK\",\"" ID "\",truely]"),
                                          ("[\"OK\",\"" ID "0\",true]")};
    for (size_t i = 0; i < ARRAY_LEN(rubbish); i++)
        assert_int_equal(parsed(rubbish[i]).type, FRAME_OTHER);
}

TEST(a_client_gets_its_burst_and_then_its_rate)
{
    OWNED(throttle) *throttle =
        throttle_new(&(struct server_limits){.client_requests_per_s = 10, .client_burst = 3});
    struct client *client = throttle_forwarded_client(throttle, "2001:db8::1");
    for (size_t i = 0; i < 3; i++)
        assert_true(throttle_charge(throttle, client, COST_FULL, 5000));
    assert_false(throttle_charge(throttle, client, COST_FULL, 5099));
    assert_true(throttle_charge(throttle, client, COST_FULL, 5100));
    assert_false(throttle_charge(throttle, client, COST_FULL, 5100));
    assert_ptr_equal(client, throttle_forwarded_client(throttle, "192.0.2.1, 2001:db8::ffff:2"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_are_classed_as_the_vectors_say),
        cmocka_unit_test(wrapped_and_special_addresses_are_refused),
        cmocka_unit_test(only_allowed_addresses_are_kept_and_families_take_turns),
        cmocka_unit_test(frames_are_routed_however_they_are_spaced),
        cmocka_unit_test(a_refusal_is_known_by_its_reason_in_any_frame),
        cmocka_unit_test(rubbish_is_no_frame),
        cmocka_unit_test(a_client_gets_its_burst_and_then_its_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
