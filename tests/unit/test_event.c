/* Events, notes, filters, acts and statements. */
#include "base/hex.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "core/ledger/act.h"
#include "core/nostr/canonical.h"
#include "core/nostr/verifiers.h"
#include "core/wire/query.h"
#include "core/wire/statement.h"
#include "support/verdicts.h"

TEST(ids_and_salts_match_the_vectors)
{
    OWNED(cJSON) *vectors = vectors_load("events");
    FOR_EACH (item, vectors, "ids") {
        OWNED(event) *event = vector_event(item, "event");
        const char *serialised = vector_text(item, "serialised");
        struct digest id = digest_of(serialised, strlen(serialised));
        assert_same(id, event->id);
        SCOPED(buf) json = {0};
        json_put_event(&json, NULL, event);
        assert_int_equal(event_size(event), json.length);
        OWNED(event) *again = event_parse(json.data, json.length);
        assert_true(event_is_authentic(again));
        again->created_at++;
        assert_false(event_is_authentic(again));
    }
    FOR_EACH (item, vectors, "salts") {
        struct digest circle = vector_digest(item, "circle");
        struct key payer = vector_key(item, "payer");
        struct salt salt = salt_from_token(&circle, &payer, vector_text(item, "token"));
        struct salt expected;
        assert_true(hex_decode(expected.bytes, SALT_SIZE, vector_text(item, "salt")));
        assert_true(salt_equal(&salt, &expected));
    }
}

TEST(notes_match_the_vectors)
{
    OWNED(cJSON) *vectors = vectors_load("events");
    FOR_EACH (item, vectors, "notes") {
        OWNED(event) *event = vector_event(item, "note");
        struct note note;
        bool valid = note_from_event(&note, event, NULL) &&
                     note_lives_within(&note, PARAMS_DEFAULT.note_ttl_s);
        assert_validity(item, valid);
        if (valid)
            assert_rewritten(note_to_event(&note), event);
    }
}

TEST(the_largest_note_is_within_the_limit)
{
    struct note note = {.crosses = true,
                        .to_circle.id = {{1}},
                        .amount = {AMOUNT_MAX},
                        .to_amount = {AMOUNT_MAX},
                        .has_quote = true,
                        .created_at = JSON_INT_MAX - 1,
                        .expires = JSON_INT_MAX,
                        .ref = {"00112233445566778899aabbccddeeff"}};
    AUTO_FREE char *url = xasprintf("wss://a.example/%0239d", 0);
    while (note.hint_count < NOTE_HINTS_MAX)
        assert_true(url_parse(&note.hints[note.hint_count++], url, URL_RELAY, NULL));
    OWNED(event) *event = note_to_event(&note);
    assert_true(note_from_event(&note, event, NULL) && event_size(event) <= NOTE_SIZE_MAX);
}

TEST(json_is_canonical_to_the_byte)
{
    static const char *const refused[] = {"{\"b\":1,\"a\":2}",
                                          "[1, 2]",
                                          "[1] ",
                                          "[1.0]",
                                          "[1e2]",
                                          "[-0]",
                                          "[01]",
                                          "[0.5]",
                                          "{\"A\":1}",
                                          "[\"\\/\"]",
                                          "[\"\\u0041\"]",
                                          "[\"\\n\"]",
                                          "[\"\x7f\"]",
                                          "[9007199254740992]",
                                          "\xef\xbb\xbf[1]",
                                          "{\"a-b\":1}",
                                          "[1.]",
                                          "[-]",
                                          "[{\"b\":{},\"a\":{}}]"};
    for (size_t i = 0; i < ARRAY_LEN(refused); i++) {
        SCOPED(canonical) parsed = canonical_parse(refused[i]);
        if (parsed.root)
            fail_msg("%s is taken", refused[i]);
    }
    const char *text =
        "{\"a\":[-1,0,9007199254740991,true,false,null,{},[]],\"a_1\":\"\\\"č \\\\ /\"}";
    SCOPED(canonical) parsed = canonical_parse(text);
    SCOPED(buf) again = {0};
    assert_true(parsed.root && json_put_canonical(&again, NULL, parsed.root));
    assert_string_equal(again.data, text);
}

/* The event with this put before its keys, or NULL. cJSON must read the same. */
static struct event *parse_with(const char *members)
{
    AUTO_FREE char *text = xasprintf(
        " {%s, \"id\":\"%064d\",\"pubkey\" : \"%064d\",\n\"sig\":\"%0128d\",\"created_at\":5 }",
        members, 1, 2, 3);
    struct event *event = event_parse(text, strlen(text));
    OWNED(cJSON) *json = json_parse(text, strlen(text));
    OWNED(event) *other = event_from_json(json);
    assert_true(event ? other && event_equal(event, other) : !other);
    return event;
}

TEST(an_event_may_be_spelled_in_any_way_that_json_allows)
{
    OWNED(event) *event = parse_with(
        "\"seen\":{\"a\":[1,\"]}\"]},\"tags\":[ [ ] , [\"a\" , \"\"] ],\"k\\u0069nd\": 65535,"
        "\"content\":\"\\\"\\\\\\/\\b\\f\\n\\r\\t\\u010dč\\uD83D\\ude00 and plain text\"");
    assert_string_equal(event->content, "\"\\/\b\f\n\r\tčč😀 and plain text");
    assert_int_equal(event->tag_count, 2);

    static const char *const contents[] = {"\\u0000",        "\\ud83d", "\\ude00",
                                           "\\ud83d\\u0041", "\\u00g0", "\\x",
                                           "a\nb",           "\xff",    "\",\"content\":\""};
    for (size_t i = 0; i < ARRAY_LEN(contents); i++) {
        AUTO_FREE char *members =
            xasprintf("\"kind\":1,\"tags\":[],\"content\":\"%s\"", contents[i]);
        assert_null(parse_with(members));
    }
    static const char *const others[] = {"\"kind\":1",
                                         "\"kind\":65536,\"tags\":[]",
                                         "\"kind\":-1,\"tags\":[]",
                                         "\"kind\":1.5,\"tags\":[]",
                                         "\"kind\":1,\"tags\":[[1]]",
                                         "\"kind\":1,\"tags\":[\"a\"]",
                                         "\"kind\":1,\"tags\":[[],]",
                                         "\"kind\":1,\"tags\":[[\"a\",]]",
                                         "\"kind\":1,\"tags\":[[][]]",
                                         "\"kind\":1,\"tags\":[],\"x\":"};
    for (size_t i = 0; i < ARRAY_LEN(others); i++) {
        AUTO_FREE char *members = xasprintf("\"content\":\"\",%s", others[i]);
        assert_null(parse_with(members));
    }
}

TEST(a_hash_without_some_tags_is_that_of_the_event_without_them)
{
    const char *names[] = {"kept", "qs"};
    for (unsigned which = 0; which < 16; which++) {
        struct tag all[4];
        struct tag kept[4];
        struct event whole = {.tags = all, .content = "\"\n"};
        struct event part = {.tags = kept, .content = whole.content};
        for (; whole.tag_count < ARRAY_LEN(all); whole.tag_count++) {
            all[whole.tag_count] = (struct tag){&names[which >> whole.tag_count & 1], 1};
            if (!tag_is(&all[whole.tag_count], "qs"))
                kept[part.tag_count++] = all[whole.tag_count];
        }
        struct event_hashes both = event_hashes(&whole, "qs");
        struct digest with = event_hash(&whole, NULL);
        struct digest without = event_hash(&part, NULL);
        assert_same(both.whole, with);
        assert_same(both.without, without);
    }
}

TEST(a_block_is_read_whole_and_no_further)
{
    SCOPED(replay) valley = replay_of("valley");
    for (size_t i = 0; i < valley.block_count; i++) {
        SCOPED(buf) text = {0};
        json_put_event(&text, NULL, valley.blocks[i]->event);
        size_t length = text.length;
        SCOPED(canonical) canonical = canonical_parse(text.data);
        assert_non_null(canonical.root);
        buf_add_char(&text, ' ');

        OWNED(event) *exact = event_parse(text.data, length);
        OWNED(event) *spaced = event_parse(text.data, length + 1);
        assert_true(event_is_authentic(exact) && event_is_authentic(spaced));
        assert_same(exact->id, spaced->id);
        assert_null(event_parse(text.data, length - 1));
        text.data[length] = '\0';
        assert_null(event_parse(text.data, length + 1));
    }
}

TEST(events_that_differ_in_any_field_are_unequal)
{
    SCOPED(replay) valley = replay_of("valley");
    const struct event *event = valley.blocks[1]->event;
    OWNED(event) *copy = event_copy(event);
    assert_true(event_equal(event, copy));

    struct event changed[] = {*event, *event, *event, *event, *event, *event, *event};
    changed[0].id.bytes[0] ^= 1;
    changed[1].author.bytes[0] ^= 1;
    changed[2].signature.bytes[0] ^= 1;
    changed[3].created_at++;
    changed[4].kind++;
    changed[5].tag_count--;
    changed[6].content = "{}";
    for (size_t i = 0; i < ARRAY_LEN(changed); i++)
        assert_false(event_equal(event, &changed[i]));
    copy->tags[copy->tag_count - 1].values[1] = "";
    assert_false(event_equal(event, copy));
}

TEST(the_size_of_a_text_is_what_is_written)
{
    SCOPED(buf) text = {0};
    for (int i = 0; i < 2 * UINT8_MAX; i++) {
        buf_add_char(&text, (char)(i % UINT8_MAX + 1));
        SCOPED(buf) json = {0};
        json_put_text(&json, NULL, text.data);
        assert_int_equal(json_text_size(text.data), json.length);
    }
}

TEST(keys_that_share_a_slot_keep_their_own_verifiers)
{
    SCOPED(verifiers) verifiers = {0};
    size_t valid = 0;
    for (uint8_t i = 0; i < 100; i++) {
        struct key key = {{i / 2}};
        struct verifier remembered = verifiers_get(&verifiers, &key);
        struct verifier parsed = verifier_of(&key);
        assert_same(remembered, parsed);
        valid += parsed.valid;
    }
    assert_in_range(valid, 10, 90);
}

static bool matches(const char *text, const struct event *event)
{
    OWNED(cJSON) *json = json_parse(text, strlen(text));
    SCOPED(filter) filter = {0};
    assert_true(filter_from_json(&filter, json));
    SCOPED(filter) copy;
    filter_copy(&copy, &filter);
    SCOPED(buf) written = {0};
    json_put_filter(&written, &copy);
    assert_string_equal(written.data, text);
    return filter_matches(&copy, event);
}

TEST(filters_are_read_written_and_matched)
{
    SCOPED(draft) draft = {.kind = KIND_NOTE, .created_at = 10};
    draft_tag(&draft, "t", "a", NULL);
    draft_tag(&draft, "p", NULL);
    OWNED(event) *event = draft_event(&draft, &(struct key){{1}});
    assert_true(matches("{\"kinds\":[1,43910],\"#t\":[\"b\",\"a\"],\"limit\":0}", event));
    assert_true(matches("{\"since\":10,\"until\":10,\"limit\":1}", event));
    assert_false(matches("{\"since\":11,\"limit\":1}", event));
    assert_false(matches("{\"until\":9,\"limit\":1}", event));
    assert_false(matches("{\"kinds\":[1],\"limit\":1}", event));
    assert_false(matches("{\"#t\":[\"a\"],\"#p\":[\"\"],\"limit\":1}", event));
    SCOPED(filter) by_id = query_event(&event->id);
    assert_true(filter_matches(&by_id, event));
    filter_add_author(&by_id, &(struct key){{2}});
    assert_false(filter_matches(&by_id, event));
}

static size_t count_matches(struct filter filter, const struct replay *replay)
{
    size_t count = 0;
    for (size_t i = 0; i < replay->block_count; i++)
        count += filter_matches(&filter, replay->blocks[i]->event);
    filter_clear(&filter);
    return count;
}

TEST(queries_find_their_blocks)
{
    SCOPED(replay) valley = replay_of("valley");
    const struct digest *circle = &valley.office->pin.id;
    const struct note *undone = valley.blocks[8]->entries[0].note;
    assert_int_equal(count_matches(query_tip(circle, 1), &valley), 15);
    assert_int_equal(count_matches(query_roles(circle, 1), &valley), 1);
    assert_int_equal(count_matches(query_heights(circle, (int64_t[]){1, 9, 99}, 3, 1), &valley), 2);
    assert_int_equal(count_matches(query_booking(&undone->id, 1), &valley), 2);
    assert_int_equal(count_matches(query_account(&valley.blocks[10]->entries[0].key, 1), &valley),
                     3);
}

TEST(acts_and_statements_hold_only_in_their_circle)
{
    struct digest circle = {{1}};
    struct digest other = {{2}};
    struct key author = {{3}};
    OWNED(event) *join = act_join(&circle, &author, 5);
    assert_true(act_is_join(join, &circle));
    assert_false(act_is_join(join, &other));
    assert_string_not_equal(act_waiting_code(&circle, &author).text,
                            act_waiting_code(&other, &author).text);

    struct statement statement = {{7, 8}, {{{4}}, {{5}}}};
    OWNED(event) *event = statement_to_event(&statement, &circle, &author, 6);
    struct statement again;
    assert_false(statement_from_event(&again, event, &other));
    assert_true(statement_from_event(&again, event, &circle));
    assert_same(again, statement);
    assert_true(event_replaces(event, join) && !event_replaces(join, event));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_and_salts_match_the_vectors),
        cmocka_unit_test(notes_match_the_vectors),
        cmocka_unit_test(the_largest_note_is_within_the_limit),
        cmocka_unit_test(json_is_canonical_to_the_byte),
        cmocka_unit_test(an_event_may_be_spelled_in_any_way_that_json_allows),
        cmocka_unit_test(a_hash_without_some_tags_is_that_of_the_event_without_them),
        cmocka_unit_test(a_block_is_read_whole_and_no_further),
        cmocka_unit_test(events_that_differ_in_any_field_are_unequal),
        cmocka_unit_test(the_size_of_a_text_is_what_is_written),
        cmocka_unit_test(keys_that_share_a_slot_keep_their_own_verifiers),
        cmocka_unit_test(filters_are_read_written_and_matched),
        cmocka_unit_test(queries_find_their_blocks),
        cmocka_unit_test(acts_and_statements_hold_only_in_their_circle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
