#include "reader/ask/sources.h"

#include "base/memory.h"
#include "base/text.h"

enum {
    DORMANT_S = 10 * SECONDS_PER_MINUTE
};

static struct source *find_source(struct reader *reader, const struct url *url)
{
    for (size_t i = 0; i < reader->source_count; i++)
        if (text_equal(reader->sources[i]->url.text, url->text))
            return reader->sources[i];
    struct source *source = xmalloc(sizeof *source);
    *source = (struct source){.url = *url, .health = health_recall(reader->evidence.db, url)};
    ARRAY_PUSH(reader->sources, reader->source_count, source);
    return source;
}

struct sources sources_listed(struct reader *reader)
{
    const struct office *office = reader_office(reader);
    struct sources sources = {0};
    for (size_t i = 0; office && i < office->relay_count; i++)
        sources.items[sources.count++] = find_source(reader, &office->relays[i].url);
    return sources;
}

static bool includes(const struct sources *sources, const struct url *url)
{
    for (size_t i = 0; i < sources->count; i++)
        if (url_equal(&sources->items[i]->url, url))
            return true;
    return false;
}

struct sources sources_of(struct reader *reader, const struct url *urls, size_t count)
{
    struct sources sources = {0};
    for (size_t i = 0; i < count && sources.count < RELAYS_MAX; i++)
        if (!includes(&sources, &urls[i]))
            sources.items[sources.count++] = find_source(reader, &urls[i]);
    return sources;
}

struct sources sources_unlisted(struct reader *reader, const struct url *urls, size_t count)
{
    struct sources all = sources_of(reader, urls, count);
    struct sources listed = sources_listed(reader);
    struct sources rest = {0};
    for (size_t i = 0; i < all.count; i++)
        if (!includes(&listed, &all.items[i]->url))
            rest.items[rest.count++] = all.items[i];
    return rest;
}

void source_answered(struct source *source, int64_t round_trip_ms)
{
    source->answered_ms = clock_ms();
    source->missed_moment = false;
    source->health.failures = 0;
    source->health.round_trip_ms = round_trip_ms;
    source->health_changed = true;
}

void source_failed(struct source *source, enum fault fault)
{
    source->health.failures++;
    source->health.fault = fault;
    source->health.fault_at = clock_now();
    source->health_changed = true;
}

bool source_is_dormant(const struct source *source)
{
    const struct relay_health *health = &source->health;
    return health->failures > 0 && health->fault == FAULT_SILENT &&
           llabs(clock_now() - health->fault_at) < DORMANT_S;
}

static bool any_health_changed(const struct reader *reader)
{
    for (size_t i = 0; i < reader->source_count; i++)
        if (reader->sources[i]->health_changed)
            return true;
    return false;
}

void sources_store_health(struct reader *reader)
{
    struct db *db = reader->evidence.db;
    if (!any_health_changed(reader) || db_has_failed(db))
        return;
    db_begin(db, DB_REPEATABLE);
    for (size_t i = 0; i < reader->source_count; i++) {
        struct source *source = reader->sources[i];
        if (source->health_changed)
            health_store(db, &source->url, &source->health);
    }
    /* Health is a convenience: when it can't be stored, the next call tries again. */
    if (db_commit(db, NULL))
        for (size_t i = 0; i < reader->source_count; i++)
            reader->sources[i]->health_changed = false;
}
