#include "core/wire/query.h"

#include "core/ledger/block.h"
#include "core/ledger/snapshot.h"
#include "core/wire/directory.h"
#include "core/wire/home_record.h"

enum {
    VERSIONS_LIMIT = 2 /* of a replaceable event, since some relays keep the old one a while */
};

static struct filter of_kind(enum kind kind, size_t limit)
{
    struct filter filter = {.limit = min_size(limit, FILTER_LIMIT_MAX)};
    filter_add_kind(&filter, (int)kind);
    return filter;
}

static struct filter tagged(enum kind kind, char name, const char *value, size_t limit)
{
    struct filter filter = of_kind(kind, limit);
    filter_add_tag(&filter, name, value);
    return filter;
}

static struct filter written_by(struct filter filter, const struct key *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        filter_add_author(&filter, &keys[i]);
    return filter;
}

struct filter query_heights(const struct digest *circle, const int64_t *heights, size_t count,
                            size_t limit)
{
    struct filter filter = of_kind(KIND_BLOCK, limit);
    for (size_t i = 0; i < count; i++)
        filter_add_tag(&filter, 'h', tag_scoped(circle, tag_number(heights[i]).text).text);
    return filter;
}

struct filter query_tip(const struct digest *circle, size_t limit)
{
    return tagged(KIND_BLOCK, 'c', digest_hex(circle).text, limit);
}

struct filter query_account(const struct key *key, size_t limit)
{
    return tagged(KIND_BLOCK, 'p', key_hex(key).text, limit);
}

struct filter query_heart(const struct digest *circle, size_t limit)
{
    return tagged(KIND_BLOCK, 'i', tag_scoped(circle, HEART_MARK).text, limit);
}

struct filter query_roles(const struct digest *circle, size_t limit)
{
    return tagged(KIND_BLOCK, 't', tag_scoped(circle, "roles").text, limit);
}

struct filter query_booking(const struct digest *note, size_t limit)
{
    return tagged(KIND_BLOCK, 'e', digest_hex(note).text, limit);
}

struct filter query_event(const struct digest *id)
{
    struct filter filter = {.limit = 1};
    filter_add_id(&filter, id);
    return filter;
}

struct filter query_statements(const struct digest *circle, size_t limit)
{
    return tagged(KIND_STATEMENT, 'c', digest_hex(circle).text, limit);
}

struct filter query_homes_in(const struct digest *circle)
{
    return tagged(KIND_HOME, 'c', digest_hex(circle).text, FILTER_RESULTS_MIN);
}

struct filter query_homes_named(const char *word)
{
    return tagged(KIND_HOME, 'n', word, FILTER_RESULTS_MIN);
}

struct filter query_homes(const struct key *keys, size_t count)
{
    return written_by(tagged(KIND_HOME, 'd', HOME_RECORD_NAME, VERSIONS_LIMIT * count), keys,
                      count);
}

struct filter query_profiles(const struct key *keys, size_t count)
{
    return written_by(of_kind(KIND_PROFILE, VERSIONS_LIMIT * count), keys, count);
}

struct filter query_newest_seals(const struct digest *circle, size_t limit)
{
    return tagged(KIND_SEAL, 'c', digest_hex(circle).text, limit);
}

struct filter query_seals(const struct digest *circle, struct day first, size_t count, size_t limit)
{
    struct filter filter = of_kind(KIND_SEAL, limit);
    for (struct day day = first; day.number < first.number + (int64_t)count; day.number++)
        filter_add_tag(&filter, 'm', tag_scoped(circle, day_text(day).text).text);
    return filter;
}

struct filter query_chunks(const struct digest *circle, struct day day, size_t first, size_t count,
                           size_t limit)
{
    struct filter filter = of_kind(KIND_SNAPSHOT, limit);
    for (size_t index = first; index < first + count; index++)
        filter_add_tag(&filter, 'i', snapshot_chunk_name(circle, day, index).text);
    return filter;
}

struct filter query_heads(const struct digest *circle, size_t limit)
{
    return tagged(KIND_HEAD, 'd', digest_hex(circle).text, limit);
}

struct filter query_records(const struct digest *circle, size_t limit)
{
    return tagged(KIND_RECORD, 'd', digest_hex(circle).text, limit);
}

struct filter query_directory(const struct key *root)
{
    return written_by(tagged(KIND_DIRECTORY, 'd', DIRECTORY_NAME, VERSIONS_LIMIT), root, 1);
}

struct filter query_notes(const struct digest *circle, int64_t since, size_t limit)
{
    struct filter filter = tagged(KIND_NOTE, 'c', digest_hex(circle).text, limit);
    filter.since = since;
    return filter;
}
