/* Days, seals, snapshots and the directory. */
#include "base/clock.h"
#include "base/memory.h"
#include "core/ledger/snapshot.h"
#include "core/wire/directory.h"
#include "core/wire/query.h"
#include "support/seeded.h"
#include "support/verdicts.h"

#include <time.h>

/* The C library reads the same files, and is the outside check. */
TEST(zones_agree_with_the_c_library)
{
    static const char *const names[] = {
        "Europe/Ljubljana", "America/Nuuk",     "Australia/Lord_Howe", "Europe/Dublin",
        "Asia/Kathmandu",   "America/Santiago", "Africa/Casablanca",   "Pacific/Apia"};
    uint64_t seed = 5;
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        OWNED(zone) *zone = zone_load(names[i], NULL);
        assert_non_null(zone);
        setenv("TZ", names[i], 1);
        tzset();
        for (size_t j = 0; j < 20000; j++) {
            time_t at = (50000 + seeded_below(&seed, 900000)) * SECONDS_PER_HOUR - (time_t)(j % 2);
            struct tm local;
            assert_int_equal(zone_offset(zone, at), localtime_r(&at, &local)->tm_gmtoff);
        }
    }
    assert_null(zone_load("../../../etc/localtime", NULL));
    assert_null(zone_load("Europe", NULL));
}

static void assert_day(const char *zone_name, int morning, const char *text, int64_t start,
                       int64_t hours)
{
    OWNED(zone) *zone = zone_load(zone_name, NULL);
    struct day day;
    assert_true(day_parse(&day, text));
    int64_t end = start + hours * SECONDS_PER_HOUR;
    assert_int_equal(day_start(zone, morning, day), start);
    assert_int_equal(day_start(zone, morning, (struct day){day.number + 1}), end);
    for (int64_t at = start; at < end; at += SECONDS_PER_HOUR / 2)
        assert_string_equal(day_text(day_of(zone, morning, at)).text, text);
    assert_int_equal(day_of(zone, morning, start - 1).number, day.number - 1);
}

TEST(days_follow_the_clock_changes)
{
    assert_day("UTC", 4, "2026-12-23", 1797998400, 24);
    assert_day("Europe/Ljubljana", 4, "2026-03-28", 1774666800, 23);
    assert_day("Europe/Ljubljana", 4, "2026-10-24", 1792807200, 25);
    /* A morning that is skipped starts at the jump, and one that comes twice at the first. */
    assert_day("Europe/Ljubljana", 2, "2026-03-29", 1774746000, 23);
    assert_day("Europe/Ljubljana", 2, "2026-10-25", 1792886400, 25);
    struct day day;
    assert_false(day_parse(&day, "2026-02-29") || day_parse(&day, "2026-1-1") ||
                 day_parse(&day, "2026-01-01 ") || day_parse(&day, "1969-12-31"));
}

static bool snapshot_holds(const struct seal *seal, const struct office *office, const cJSON *parts)
{
    OWNED(snapshot) *snapshot = snapshot_new(seal, office);
    FOR_EACH (json, parts, "chunks") {
        OWNED(event) *chunk = event_from_json(json);
        snapshot_add(snapshot, chunk);
    }
    OWNED(tree) *tree = snapshot_tree(snapshot, NULL);
    return tree != NULL;
}

static void assert_found_by(struct filter filter, const struct event *event)
{
    assert_true(filter_matches(&filter, event));
    filter_clear(&filter);
}

static void assert_sealed_day(const cJSON *day, const struct office *office)
{
    OWNED(event) *event = vector_event(day, "seal");
    OWNED(event) *head = vector_event(day, "head");
    struct seal seal;
    assert_int_equal(seal_claimed_height(event), 15);
    assert_true(seal_verify(&seal, head, office));
    assert_string_equal(digest_hex(&seal.name.digest).text, vector_text(day, "digest"));
    assert_true(seal_verify(&seal, event, office));
    assert_true(snapshot_holds(&seal, office, day));
    SCOPED(draft) draft = seal_draft(&seal, office, event->created_at);
    assert_string_equal(digest_hex(&seal.name.digest).text, vector_text(day, "digest"));
    assert_rewritten(seal_to_head(event, &seal, &office->pin.id), head);
    struct key circle_key;
    assert_true(head_circle_key(&circle_key, head, &office->pin));
    assert_same(circle_key, office->circle_key);
    assert_found_by(query_seals(&office->pin.id, seal.name.day, 1, 1), event);
    assert_found_by(query_heads(&office->pin.id, 1), head);
}

TEST(seals_match_the_vectors)
{
    OWNED(cJSON) *vectors = vectors_load("seals");
    SCOPED(replay) valley = replay_of("valley");
    FOR_EACH (day, vectors, "days")
        assert_sealed_day(day, valley.office);
    OWNED(event) *first = vector_event(vector_at(vectors, "days")->child, "seal");
    struct seal seal;
    assert_false(seal_verify(&seal, first, valley.first_office));
    assert_true(seal_verify(&seal, first, valley.office));
    FOR_EACH (item, vectors, "refused") {
        if (json_get(item, "chunks")) {
            assert_false(snapshot_holds(&seal, valley.office, item));
            continue;
        }
        OWNED(event) *event = vector_event(item, json_get(item, "seal") ? "seal" : "head");
        assert_false(seal_verify(&(struct seal){0}, event, valley.office));
    }
}

TEST(a_large_snapshot_comes_in_chunks_that_fit)
{
    SCOPED(replay) harbour = replay_of("harbour");
    OWNED(signer) *witness = vector_signer(&harbour.office->proposer);
    size_t count = 1000;
    AUTO_FREE struct line *made = xcalloc(count, sizeof *made);
    for (size_t i = 0; i < count; i++) {
        made[i] = (struct line){account_of_key(&(struct key){{(uint8_t)i, (uint8_t)(i >> 8)}}),
                                .height = 1};
        line_set_value(&made[i]);
    }
    OWNED(tree) *tree = tree_with(NULL, made, count);
    AUTO_FREE const struct line **lines = tree_lines(tree, &count);
    struct seal seal = {.name.day = {20000}, .root = tree_root(tree), .chunk_count = 3};
    OWNED(snapshot) *snapshot = snapshot_new(&seal, harbour.office);
    for (size_t index = 0, done = 0, taken; done < count; index++, done += taken) {
        OWNED(event) *chunk = snapshot_chunk(harbour.office, seal.name.day, index, lines + done,
                                             count - done, &taken, 1);
        assert_true(event_size(chunk) < EVENT_WRITTEN_MAX);
        assert_found_by(query_chunks(&harbour.office->pin.id, seal.name.day, index, 1, 1), chunk);
        snapshot_add(snapshot, chunk);
        assert_null(snapshot_tree(snapshot, NULL));
        signer_sign_event(witness, chunk);
        snapshot_add(snapshot, chunk);
    }
    OWNED(tree) *again = snapshot_tree(snapshot, NULL);
    assert_non_null(again);
}

TEST(only_the_root_key_names_root_relays)
{
    struct key root = directory_root_key();
    assert_string_equal(key_hex(&root).text,
                        "9eb71bf1e9c3189c78800e4c3831c1c1a93ab43b61118818c32e4490891a35b3");
    OWNED(signer) *signer = signer_generate(NULL);
    SCOPED(draft) draft = {.kind = KIND_DIRECTORY};
    draft_tag(&draft, "d", "main", NULL);
    draft_tag(&draft, "relay", "not an address", NULL);
    draft_tag(&draft, "relay", "wss://root.example", NULL);
    OWNED(event) *event = draft_event(&draft, signer_key(signer));
    signer_sign_event(signer, event);
    struct hints hints;
    assert_false(directory_relays(&hints, event, &root));
    assert_true(directory_relays(&hints, event, signer_key(signer)));
    assert_true(hints.count == 1 && text_equal(hints.urls[0].host, "root.example"));
    assert_found_by(query_directory(signer_key(signer)), event);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zones_agree_with_the_c_library),
        cmocka_unit_test(days_follow_the_clock_changes),
        cmocka_unit_test(seals_match_the_vectors),
        cmocka_unit_test(a_large_snapshot_comes_in_chunks_that_fit),
        cmocka_unit_test(only_the_root_key_names_root_relays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
