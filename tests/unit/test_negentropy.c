#include "base/memory.h"
#include "core/nostr/negentropy.h"
#include "support/seeded.h"
#include "support/unit.h"

#include <string.h>

static struct negentropy_item item_of(int64_t number, int64_t a_second)
{
    return (struct negentropy_item){1700000000 + number / a_second,
                                    digest_of(&number, sizeof number), number};
}

/* Gives the hex digits that went both ways. */
static size_t exchange(struct negentropy_set *client, struct negentropy_set *relay,
                       struct negentropy_difference *difference)
{
    negentropy_set_sort(client);
    negentropy_set_sort(relay);
    SCOPED(buf) message = {0};
    negentropy_open(client, &message);
    size_t moved = 0;
    for (int round = 0; message.length > 0; round++) {
        SCOPED(buf) answer = {0};
        assert_true(round < 200 && negentropy_answer(relay, message.data, &answer));
        assert_true(message.length <= NEGENTROPY_TEXT_MAX && answer.length <= NEGENTROPY_TEXT_MAX);
        moved += message.length + answer.length;
        buf_truncate(&message, 0);
        assert_true(negentropy_follow(client, answer.data, difference, &message));
    }
    return moved;
}

static int compare_ids(const void *a, const void *b)
{
    return memcmp(a, b, DIGEST_SIZE);
}

static size_t sort_uniquely(struct digest *ids, size_t count)
{
    array_sort(ids, count, sizeof *ids, compare_ids);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || !digest_equal(&ids[kept - 1], &ids[i]))
            ids[kept++] = ids[i];
    return kept;
}

TEST(the_difference_is_exact_whatever_the_sets)
{
    static const int64_t sizes[] = {0, 1, 31, 32, 33, 600, 12000};
    static const int64_t losses[] = {0, 1, 100, 500, 1000}; /* in a thousand */
    uint64_t seed = 77;
    for (int run = 0; run < 140; run++) {
        int64_t size = sizes[run % (int)ARRAY_LEN(sizes)];
        int64_t a_second = 1 + seeded_below(&seed, run % 2 ? 3 : 5000);
        int64_t client_loss = losses[seeded_below(&seed, ARRAY_LEN(losses))];
        int64_t relay_loss = losses[seeded_below(&seed, ARRAY_LEN(losses))];
        SCOPED(negentropy_set) client = {0};
        SCOPED(negentropy_set) relay = {0};
        AUTO_FREE bool *only_ours = xcalloc((size_t)size + 1, sizeof *only_ours);
        AUTO_FREE bool *found = xcalloc((size_t)size + 1, sizeof *found);
        AUTO_FREE struct digest *only_theirs = xcalloc((size_t)size + 1, sizeof *only_theirs);
        size_t theirs_count = 0;
        for (int64_t number = 0; number < size; number++) {
            bool we_have = seeded_below(&seed, 1000) >= client_loss;
            bool they_have = seeded_below(&seed, 1000) >= relay_loss;
            struct negentropy_item item = item_of(number, a_second);
            if (we_have)
                negentropy_set_add(&client, item);
            if (they_have)
                negentropy_set_add(&relay, item);
            only_ours[number] = we_have && !they_have;
            if (they_have && !we_have)
                only_theirs[theirs_count++] = item.id;
        }

        SCOPED(negentropy_difference) difference = {0};
        exchange(&client, &relay, &difference);
        for (size_t i = 0; i < difference.only_ours.count; i++)
            found[difference.only_ours.items[i].number] = true;
        assert_memory_equal(found, only_ours, (size_t)size + 1);
        assert_int_equal(sort_uniquely(difference.only_theirs, difference.only_theirs_count),
                         sort_uniquely(only_theirs, theirs_count));
        if (theirs_count > 0)
            assert_memory_equal(difference.only_theirs, only_theirs, theirs_count * DIGEST_SIZE);
    }
}

TEST(the_cost_follows_what_is_missing)
{
    SCOPED(negentropy_set) client = {0};
    SCOPED(negentropy_set) relay = {0};
    for (int64_t number = 0; number < 50000; number++) {
        negentropy_set_add(&client, item_of(number, 2));
        negentropy_set_add(&relay, item_of(number, 2));
    }
    SCOPED(negentropy_difference) difference = {0};
    assert_int_equal(exchange(&client, &relay, &difference), 42);
    negentropy_set_add(&client, item_of(50000, 3));
    assert_in_range(exchange(&client, &relay, &difference), 0, 4000);
    assert_int_equal(difference.only_ours.count, 1);
}

TEST(malformed_messages_are_refused_and_other_versions_told_ours)
{
    static const char *const malformed[] = {
        "",         "6",          "zz",           "41",       "6100",
        "61000003", "6100000111", "6100000201aa", "61002100", "61ffffffffffffffffffff7f0000",
    };
    SCOPED(negentropy_set) set = {0};
    SCOPED(negentropy_difference) difference = {0};
    SCOPED(buf) out = {0};
    for (size_t i = 0; i < ARRAY_LEN(malformed); i++) {
        assert_false(negentropy_answer(&set, malformed[i], &out));
        assert_false(negentropy_follow(&set, malformed[i], &difference, &out));
    }
    assert_false(negentropy_follow(&set, "62", &difference, &out));
    assert_true(negentropy_answer(&set, "62ffff", &out));
    assert_string_equal(out.data, "61");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_difference_is_exact_whatever_the_sets),
        cmocka_unit_test(the_cost_follows_what_is_missing),
        cmocka_unit_test(malformed_messages_are_refused_and_other_versions_told_ours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
