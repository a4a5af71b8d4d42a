#include "node/sync/publisher.h"

#include "base/memory.h"
#include "node/sync/feeder.h"

#include <string.h>

enum {
    POLL_MS = 2
};

struct publisher {
    struct node *node;
    struct feeder *feeders[RELAYS_MAX]; /* the booker's alone */
    size_t feeder_count;

    pthread_mutex_t lock;  /* of the rest */
    struct office *office; /* or NULL */
    struct relay_progress relays[RELAYS_MAX];
    relay_set unstored;
    int64_t ends[TRACK_COUNT];
    int64_t final[TRACK_COUNT];
    struct errand **waiting; /* the oldest first */
    size_t waiting_count;
};

struct publisher *publisher_new(struct node *node)
{
    struct publisher *publisher = xcalloc(1, sizeof *publisher);
    publisher->node = node;
    pthread_mutex_init(&publisher->lock, NULL);
    return publisher;
}

void publisher_free(struct publisher *publisher)
{
    office_release(&publisher->office);
    pthread_mutex_destroy(&publisher->lock);
    free(publisher->waiting);
    free(publisher);
}

/* With the lock held. False if the errand must wait on. */
static bool finish_if_due(struct publisher *publisher, struct errand *errand, int64_t now)
{
    struct answer *answer = &errand->answer;
    answer->final = answer->position <= publisher->final[answer->track];
    if (!answer->final && now < errand->deadline)
        return false;
    answer->holders =
        progress_holders(publisher->office, publisher->relays, answer->track, answer->position);
    errand_finish(errand);
    return true;
}

static void finish_due(struct publisher *publisher, int64_t now)
{
    size_t kept = 0;
    for (size_t i = 0; i < publisher->waiting_count; i++)
        if (!finish_if_due(publisher, publisher->waiting[i], now))
            publisher->waiting[kept++] = publisher->waiting[i];
    publisher->waiting_count = kept;
}

/* Finality once seen is remembered, even if the relays that gave it are no longer listed. */
static void count_copies(struct publisher *publisher)
{
    for (enum track track = 0; track < TRACK_COUNT; track++)
        publisher->final[track] = max_int64(
            publisher->final[track], progress_final(publisher->office, publisher->relays, track));
    finish_due(publisher, clock_ms());
}

static void take_progress(void *context, size_t relay, const struct relay_progress *progress)
{
    struct publisher *publisher = context;
    LOCKED(&publisher->lock);
    publisher->relays[relay] = *progress;
    publisher->unstored |= 1U << relay;
    count_copies(publisher);
}

static void stop_feeders(struct publisher *publisher, struct db *db)
{
    while (publisher->feeder_count > 0)
        feeder_free(publisher->feeders[--publisher->feeder_count]);
    publisher_store_progress(publisher, db);
}

void publisher_set_office(struct publisher *publisher, const struct office *office, struct db *db)
{
    stop_feeders(publisher, db);
    LOCKED(&publisher->lock);
    office_release(&publisher->office);
    publisher->office = office_share(office);
    for (size_t i = 0; i < office->relay_count; i++) {
        publisher->relays[i] = progress_recall(db, &office->relays[i].url);
        struct feeder_setup setup = {
            .node = publisher->node,
            .relay = office->relays[i].url,
            .index = i,
            .progress = publisher->relays[i],
            .report = take_progress,
            .context = publisher,
        };
        publisher->feeders[publisher->feeder_count++] = feeder_new(&setup);
    }
    count_copies(publisher);
}

void publisher_announce(struct publisher *publisher, struct db *db)
{
    int64_t ends[TRACK_COUNT];
    for (enum track track = 0; track < TRACK_COUNT; track++)
        ends[track] = track_end(db, track);
    for (size_t i = 0; i < publisher->feeder_count; i++)
        feeder_announce(publisher->feeders[i], ends);
    LOCKED(&publisher->lock);
    memcpy(publisher->ends, ends, sizeof ends);
}

void publisher_await(struct publisher *publisher, struct errand *errand)
{
    int64_t now = clock_ms();
    errand->deadline = now + FINALITY_WAIT_MS;
    LOCKED(&publisher->lock);
    if (!finish_if_due(publisher, errand, now))
        ARRAY_PUSH(publisher->waiting, publisher->waiting_count, errand);
}

int64_t publisher_expire(struct publisher *publisher)
{
    LOCKED(&publisher->lock);
    finish_due(publisher, clock_ms());
    return publisher->waiting_count > 0 ? publisher->waiting[0]->deadline : NEVER;
}

void publisher_close(struct publisher *publisher, struct db *db)
{
    stop_feeders(publisher, db);
    LOCKED(&publisher->lock);
    finish_due(publisher, NEVER);
}

/* Gives the office, or NULL if nothing has changed. */
static struct office *take_unstored(struct publisher *publisher, relay_set *unstored,
                                    struct relay_progress *relays)
{
    LOCKED(&publisher->lock);
    *unstored = publisher->unstored;
    publisher->unstored = 0;
    memcpy(relays, publisher->relays, sizeof publisher->relays);
    return *unstored ? office_share(publisher->office) : NULL;
}

void publisher_store_progress(struct publisher *publisher, struct db *db)
{
    relay_set unstored;
    struct relay_progress relays[RELAYS_MAX];
    OWNED(office) *office = take_unstored(publisher, &unstored, relays);
    if (!office)
        return;
    db_begin(db, DB_REPEATABLE);
    for (size_t i = 0; i < office->relay_count; i++)
        if (unstored & (1U << i))
            progress_store(db, &office->relays[i].url, &relays[i]);
    struct error error;
    if (!db_commit(db, &error))
        node_log(publisher->node, "%s", error.message);
}

static bool is_final(struct publisher *publisher, int64_t height)
{
    LOCKED(&publisher->lock);
    return height <= publisher->final[TRACK_BLOCKS];
}

bool publisher_await_block(struct publisher *publisher, int64_t height, struct patience patience)
{
    while (!is_final(publisher, height))
        if (!patience_sleep(patience, POLL_MS))
            return false;
    return true;
}

static bool is_sending(struct publisher *publisher)
{
    LOCKED(&publisher->lock);
    for (size_t i = 0; publisher->office && i < publisher->office->relay_count; i++)
        for (enum track track = 0; track < TRACK_COUNT; track++)
            if (!publisher->relays[i].fault &&
                publisher->relays[i].held[track] < publisher->ends[track])
                return true;
    return false;
}

void publisher_linger(struct publisher *publisher, struct patience patience)
{
    while (is_sending(publisher) && patience_sleep(patience, POLL_MS))
        continue;
}
