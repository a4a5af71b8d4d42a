#include "reader/prove/directory.h"

#include "base/memory.h"
#include "core/ledger/seal.h"
#include "core/wire/query.h"
#include "core/wire/record.h"
#include "reader/ask/question.h"
#include "reader/ask/sources.h"

enum {
    HEADS_MAX = 50
};

static void ask_all(struct reader *reader, const struct hints *relays, const struct filter *filter,
                    struct patience patience, struct event_list *found)
{
    struct sources sources = sources_of(reader, relays->urls, relays->count);
    OWNED(question) *question = question_new(reader, &sources, filter, 1, 1);
    for (size_t given = 1; found->count == 0 && question_await(question, given, patience);
         given++) {
        question_linger(question, patience);
        question_gather(question, found);
    }
}

static struct hints find_root_relays(struct reader *reader, struct patience patience)
{
    const struct directory *directory = &reader->directory;
    SCOPED(filter) filter = query_directory(&directory->root);
    SCOPED(event_list) found = {0};
    ask_all(reader, &directory->relays, &filter, patience, &found);

    struct hints newest = {0};
    const struct event *winner = NULL;
    for (size_t i = 0; i < found.count; i++) {
        struct hints hints;
        if ((!winner || event_replaces(found.items[i], winner)) &&
            directory_relays(&hints, found.items[i], &directory->root)) {
            newest = hints;
            winner = found.items[i];
        }
    }
    return newest;
}

/* No office can judge a head here, so the record of each key that one names is tried. */
static void add_circle_keys(struct reader *reader, const struct hints *roots,
                            struct patience patience, struct filter *records)
{
    SCOPED(filter) filter = query_heads(&reader->link.pin.id, HEADS_MAX);
    SCOPED(event_list) heads = {0};
    ask_all(reader, roots, &filter, patience, &heads);
    for (size_t i = 0; i < heads.count && records->author_count < HEADS_MAX; i++) {
        struct key key;
        if (head_circle_key(&key, heads.items[i], &reader->link.pin))
            filter_add_author(records, &key);
    }
}

static int highest_first(const void *a, const void *b)
{
    int64_t first = record_claimed_height(*(const struct event *const *)a);
    int64_t second = record_claimed_height(*(const struct event *const *)b);
    return (first < second) - (first > second);
}

struct sources directory_find(struct reader *reader, struct patience patience)
{
    struct hints roots = find_root_relays(reader, patience);
    SCOPED(filter) filter = query_records(&reader->link.pin.id, HEADS_MAX);
    add_circle_keys(reader, &roots, patience, &filter);
    if (filter.author_count == 0)
        return (struct sources){0};

    SCOPED(event_list) records = {0};
    ask_all(reader, &roots, &filter, patience, &records);
    array_sort(records.items, records.count, sizeof *records.items, highest_first);
    struct hints all = {0};
    for (size_t i = 0; i < records.count; i++) {
        const struct event *record = records.items[i];
        struct hints named;
        if (!directory_circle_relays(&named, record, &reader->link.pin, &record->author))
            continue;
        for (size_t j = 0; j < named.count && all.count < RELAYS_MAX; j++)
            all.urls[all.count++] = named.urls[j];
    }
    return sources_unlisted(reader, all.urls, all.count);
}
