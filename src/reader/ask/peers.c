#include "reader/ask/peers.h"

#include "base/memory.h"
#include "base/text.h"

enum {
    DORMANT_S = 10 * SECONDS_PER_MINUTE
};

static struct peer *find_peer(struct reader *reader, const struct url *url)
{
    for (size_t i = 0; i < reader->peer_count; i++)
        if (text_equal(reader->peers[i]->url.text, url->text))
            return reader->peers[i];
    struct peer *peer = xmalloc(sizeof *peer);
    *peer = (struct peer){.url = *url, .health = health_recall(reader->evidence.db, url)};
    ARRAY_PUSH(reader->peers, reader->peer_count, peer);
    return peer;
}

struct peers peers_listed(struct reader *reader)
{
    const struct office *office = reader_office(reader);
    struct peers peers = {0};
    for (size_t i = 0; office && i < office->relay_count; i++)
        peers.items[peers.count++] = find_peer(reader, &office->relays[i].url);
    return peers;
}

static bool includes(const struct peers *peers, const struct url *url)
{
    for (size_t i = 0; i < peers->count; i++)
        if (url_equal(&peers->items[i]->url, url))
            return true;
    return false;
}

struct peers peers_of(struct reader *reader, const struct url *urls, size_t count)
{
    struct peers peers = {0};
    for (size_t i = 0; i < count && peers.count < RELAYS_MAX; i++)
        if (!includes(&peers, &urls[i]))
            peers.items[peers.count++] = find_peer(reader, &urls[i]);
    return peers;
}

struct peers peers_unlisted(struct reader *reader, const struct url *urls, size_t count)
{
    struct peers all = peers_of(reader, urls, count);
    struct peers listed = peers_listed(reader);
    struct peers rest = {0};
    for (size_t i = 0; i < all.count; i++)
        if (!includes(&listed, &all.items[i]->url))
            rest.items[rest.count++] = all.items[i];
    return rest;
}

void peer_answered(struct peer *peer, int64_t round_trip_ms)
{
    peer->answered_ms = clock_ms();
    peer->health.failures = 0;
    peer->health.round_trip_ms = round_trip_ms;
    peer->health_changed = true;
}

void peer_failed(struct peer *peer, enum fault fault)
{
    peer->health.failures++;
    peer->health.fault = fault;
    peer->health.fault_at = clock_now();
    peer->health_changed = true;
}

bool peer_is_dormant(const struct peer *peer)
{
    const struct relay_health *health = &peer->health;
    return health->failures > 0 && health->fault == FAULT_SILENT &&
           llabs(clock_now() - health->fault_at) < DORMANT_S;
}

static bool any_health_changed(const struct reader *reader)
{
    for (size_t i = 0; i < reader->peer_count; i++)
        if (reader->peers[i]->health_changed)
            return true;
    return false;
}

void peers_store_health(struct reader *reader)
{
    struct db *db = reader->evidence.db;
    if (!any_health_changed(reader) || db_has_failed(db))
        return;
    db_begin(db, DB_REPEATABLE);
    for (size_t i = 0; i < reader->peer_count; i++) {
        struct peer *peer = reader->peers[i];
        if (peer->health_changed)
            health_store(db, &peer->url, &peer->health);
    }
    /* Health is a convenience: when it can't be stored, the next call tries again. */
    if (db_commit(db, NULL))
        for (size_t i = 0; i < reader->peer_count; i++)
            reader->peers[i]->health_changed = false;
}
