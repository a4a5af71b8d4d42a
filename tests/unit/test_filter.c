/* Splitting filters that have more values than relays take. */
#include "base/memory.h"
#include "core/nostr/draft.h"
#include "core/nostr/filter.h"
#include "support/unit.h"

static struct filter with_values(size_t heights, size_t authors)
{
    struct filter filter = {.since = 5, .until = 9, .limit = 7};
    filter_add_kind(&filter, 1);
    for (size_t i = 0; i < heights; i++)
        filter_add_tag(&filter, 'h', tag_number((int64_t)i).text);
    for (size_t i = 0; i < authors; i++)
        filter_add_author(&filter, &(struct key){{(uint8_t)i}});
    return filter;
}

TEST(the_parts_are_small_and_match_each_pair_once)
{
    static const size_t sizes[] = {1, 4, 31, 49, 50, 95, 98, 99, 100, 200};
    for (size_t i = 0; i < ARRAY_LEN(sizes) * ARRAY_LEN(sizes); i++) {
        size_t heights = sizes[i / ARRAY_LEN(sizes)];
        size_t authors = sizes[i % ARRAY_LEN(sizes)];
        SCOPED(filter) filter = with_values(heights, authors);
        SCOPED(filter_list) parts = {0};
        filter_split(&parts, &filter);
        assert_int_equal(parts.count == 1, 1 + heights + authors <= FILTER_VALUES_MAX);
        assert_in_range(parts.count, 1, authors <= 31 ? 3 : 20);

        AUTO_FREE uint8_t *seen = xcalloc(heights, authors);
        for (const struct filter *part = parts.items; part < parts.items + parts.count; part++) {
            assert_in_range(1 + part->author_count + part->tags->count, 3, FILTER_VALUES_MAX);
            assert_true(part->kind_count == 1 && part->since == 5 && part->until == 9);
            assert_int_equal(part->limit, 7);
            for (size_t h = 0; h < part->tags->count; h++)
                for (size_t a = 0; a < part->author_count; a++)
                    seen[strtoul(part->tags->values[h], NULL, 10) * authors +
                         part->authors[a].bytes[0]]++;
        }
        for (size_t pair = 0; pair < heights * authors; pair++)
            assert_int_equal(seen[pair], 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_parts_are_small_and_match_each_pair_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
