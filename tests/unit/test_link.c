/* Links, addresses and keys, as people paste them. */
#include "base/memory.h"
#include "core/nostr/key_text.h"
#include "support/verdicts.h"

static void assert_link(const struct link *link, const cJSON *expected)
{
    assert_string_equal(digest_hex(&link->pin.id).text, vector_text(expected, "id"));
    assert_string_equal(digest_hex(&link->pin.genesis).text, vector_text(expected, "g"));
    size_t count = 0;
    FOR_EACH (relay, expected, "relays")
        assert_string_equal(link->hints[count++].text, json_text(relay));
    assert_int_equal(link->hint_count, count);
    assert_int_equal(link->has_receiver, json_get(expected, "to") != NULL);
    if (link->has_receiver)
        assert_string_equal(key_hex(&link->receiver).text, vector_text(expected, "to"));
    if (!json_get(expected, "amount")) {
        assert_int_equal(link->amount.minor, 0);
        return;
    }
    assert_int_equal(link->amount.minor, vector_int(expected, "amount"));
    assert_int_equal(link->expires, vector_int(expected, "expires"));
    assert_string_equal(link->ref.text, vector_text(expected, "ref"));
    assert_string_equal(link->memo, vector_text(expected, "memo"));
}

TEST(links_match_the_vectors)
{
    OWNED(cJSON) *vectors = vectors_load("links");
    FOR_EACH (item, vectors, "links") {
        const cJSON *expected = vector_at(item, "expect");
        struct link link;
        struct error error = {0};
        bool taken = link_parse(&link, vector_text(item, "text"), false, &error);
        if (taken == cJSON_IsNull(expected))
            fail_msg("\"%s\": %s", vector_text(item, "name"), taken ? "taken" : error.message);
        assert_int_equal(error.code, taken ? ERROR_NONE : ERROR_BAD_LINK);
        if (!taken)
            continue;
        assert_link(&link, expected);
        AUTO_FREE char *written = link_text(&link);
        assert_true(link_parse(&link, written, false, NULL));
        assert_link(&link, expected);
    }
}

TEST(a_request_survives_the_message_around_it)
{
    struct link link = {.hint_count = 2, .has_invite = true, .invite = {{7}}, .has_receiver = true};
    assert_true(url_parse(&link.hints[0], "ws://[::1]:7001/a?b=c&d", URL_RELAY, NULL));
    assert_true(url_parse(&link.hints[1], "ws://127.0.0.1:7002", URL_RELAY, NULL));
    text_copy(link.memo, sizeof link.memo, "50% off (čaj)...");
    AUTO_FREE char *text = link_text(&link);
    AUTO_FREE char *message = xasprintf("See https://shop.example/?id=7, then pay [%s].", text);
    struct link again;
    struct error error;
    assert_false(link_parse(&again, message, false, &error));
    assert_non_null(strstr(error.message, "--allow-local"));
    assert_true(link_parse(&again, message, true, NULL));
    assert_string_equal(again.memo, link.memo);
    assert_string_equal(again.hints[0].path, "/a?b=c&d");
    assert_same(again.invite, link.invite);
    assert_true(link_is_meant("LB:PAY?to="));
    assert_false(link_is_meant("Ana"));
}

TEST(only_public_names_are_allowed)
{
    static const struct {
        const char *text;
        bool anywhere;
        bool locally;
    } cases[] = {
        {"WSS://Relay.Example.:8443/x", true, true},
        {"ws://relay.example", false, true},
        {"wss://localhost", false, true},
        {"wss://a.localhost", false, true},
        {"ws://127.8.9.1:1", false, true},
        {"ws://[::1]", false, true},
        {"wss://10.0.0.1", false, false},
        {"wss://1.1.1.1", false, false},
        {"wss://0x7f.1", false, false},
        {"wss://2130706433", false, false},
        {"wss://[fe80::1]", false, false},
        {"wss://printer", false, false},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct url url;
        assert_true(url_parse(&url, cases[i].text, URL_RELAY, NULL));
        assert_int_equal(url_is_allowed(&url, false, NULL), cases[i].anywhere);
        assert_int_equal(url_is_allowed(&url, true, NULL), cases[i].locally);
    }
}

TEST(malformed_addresses_are_refused)
{
    static const char *const texts[] = {
        "https://a.example",     "wss://",     "wss://a..example",   "wss://a.example:0",
        "wss://a.example:65536", "wss://[::1", "wss://a.example/ x", "wss://a.example\\@b",
        "wss://č.example"};
    struct url url;
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        assert_false(url_parse(&url, texts[i], URL_RELAY, NULL));
    struct url other;
    assert_true(url_parse(&url, "wss://A.example:443/x/", URL_RELAY, NULL));
    assert_true(url_parse(&other, "wss://a.example/x", URL_RELAY, NULL));
    assert_true(url_equal(&url, &other));
}

/* The example of NIP-19. */
#define NPUB "npub10elfcs4fr0l0r8af98jlmgdh9c8tcxjvz9qkw038js35mp4dma8qzvjptg"
#define HEX "7e7e9c42a91bfef19fa929e5fda1b72e0ebc1a4c1141673e2794234d86addf4e"

TEST(a_key_is_taken_as_hex_or_npub)
{
    static const char *const texts[] = {
        HEX, " nostr:" NPUB "\r\n",
        "7E7E9C42A91BFEF19FA929E5FDA1B72E 0EBC1A4C1141673E2794234D86ADDF4E"};
    struct key key;
    for (size_t i = 0; i < ARRAY_LEN(texts); i++) {
        assert_true(key_is_meant(texts[i]) && key_from_typed(&key, texts[i], NULL));
        assert_string_equal(key_hex(&key).text, HEX);
    }
    assert_string_equal(key_npub(&key).text, NPUB);
    assert_string_equal(key_fingerprint(&key).text, "7e7e 9c42 … df4e");
    assert_false(key_is_meant("Abe Face"));
    for (size_t i = 0; i < strlen(NPUB); i++) {
        char mistyped[] = NPUB;
        mistyped[i] = mistyped[i] == 'q' ? 'p' : 'q';
        assert_false(key_from_typed(&key, mistyped, NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(links_match_the_vectors),
        cmocka_unit_test(a_request_survives_the_message_around_it),
        cmocka_unit_test(only_public_names_are_allowed),
        cmocka_unit_test(malformed_addresses_are_refused),
        cmocka_unit_test(a_key_is_taken_as_hex_or_npub),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
