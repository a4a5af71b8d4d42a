/* Names: their words, profiles and homes. */
#include "base/memory.h"
#include "core/wire/home_record.h"
#include "core/wire/query.h"
#include "support/verdicts.h"

static struct event *profile_saying(const char *content)
{
    SCOPED(draft) draft = {.kind = KIND_PROFILE, .created_at = 50};
    buf_add_text(&draft.content, content);
    return draft_event(&draft, &(struct key){{1}});
}

TEST(words_match_the_vectors)
{
    OWNED(cJSON) *vectors = vectors_load("names");
    FOR_EACH (item, vectors, "words") {
        AUTO_FREE char *content = cJSON_PrintUnformatted(vector_at(item, "profile"));
        OWNED(event) *event = profile_saying(content);
        struct profile profile;
        assert_true(profile_from_event(&profile, event));
        size_t count = 0;
        FOR_EACH (word, item, "words")
            assert_string_equal(profile.words.items[count++], json_text(word));
        assert_int_equal(profile.words.count, count);
    }
}

TEST(homes_match_the_vectors)
{
    OWNED(cJSON) *vectors = vectors_load("names");
    SCOPED(replay) valley = replay_of("valley");
    FOR_EACH (item, vectors, "homes") {
        OWNED(event) *profile_event = vector_event(item, "profile");
        OWNED(event) *event = vector_event(item, "home");
        struct profile profile;
        struct home_record home;
        bool valid = event_is_authentic(event) && profile_from_event(&profile, profile_event) &&
                     home_record_from_event(&home, event) && home_record_matches(&home, &profile) &&
                     (home_record_is_attested(&home, valley.office) ||
                      home_record_is_attested(&home, valley.first_office));
        assert_validity(item, valid);
        if (!valid)
            continue;
        assert_rewritten(home_record_to_event(&home, event->created_at), event);
        SCOPED(filter) search = query_homes_named(profile.words.items[0]);
        SCOPED(filter) by_key = query_homes(&home.member, 1);
        assert_true(filter_matches(&search, event) && filter_matches(&by_key, event));
    }
}

TEST(a_new_name_keeps_the_other_fields)
{
    OWNED(event) *old = profile_saying("{\"about\":\"bread\",\"name\":\"Ana\",\"n\":[1]}");
    OWNED(event) *event = profile_to_event(&old->author, " Ana\x1b K. ", old, 40);
    assert_string_equal(event->content,
                        "{\"about\":\"bread\",\"n\":[1],\"name\":\" Ana\\u001b K. \"}");
    assert_true(event_replaces(event, old));
    struct profile profile;
    assert_true(profile_from_event(&profile, event));
    assert_string_equal(profile.name, "Ana K.");
}

TEST(a_run_over_255_bytes_is_no_word)
{
    AUTO_FREE char *name = xasprintf("%0255d %0256d", 1, 2);
    struct words words = {0};
    words_add(&words, name);
    assert_true(words.count == 1 && strlen(words.items[0]) == 255);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_match_the_vectors),
        cmocka_unit_test(homes_match_the_vectors),
        cmocka_unit_test(a_new_name_keeps_the_other_fields),
        cmocka_unit_test(a_run_over_255_bytes_is_no_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
