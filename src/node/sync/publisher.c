#include "node/sync/publisher.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/archives.h"
#include "node/sync/post.h"

#include <string.h>

enum {
    POLL_MS = 2,
    SIGHTINGS_KEPT = 1024
};

/* A relay that is being served. */
struct station {
    struct post post; /* first, so that a report leads back here */
    pthread_t feeder;
    pthread_t inspector;
    struct relay_progress progress; /* as last reported */
    int64_t doubted_to;             /* how far it had been fed when it was found lacking */
    bool is_unstored;
    int64_t sightings[SIGHTINGS_KEPT]; /* heights that it has sent unasked, going round */
};

struct publisher {
    const struct node_setup *setup;
    struct recent_blocks *recent;

    pthread_mutex_t lock;     /* of the rest; only the booker changes the next three */
    struct office *office;    /* or NULL */
    struct station *stations; /* the office's relays in order, and then its archives */
    size_t station_count;
    bool cannot_store;
    int64_t ends[TRACK_COUNT];
    int64_t released; /* no block above it is sent */
    relay_set own;
    int64_t final[TRACK_COUNT];
    struct errand **waiting; /* the oldest first */
    size_t waiting_count;
};

struct publisher *publisher_new(const struct node_setup *setup, struct recent_blocks *recent)
{
    struct publisher *publisher = xcalloc(1, sizeof *publisher);
    publisher->setup = setup;
    publisher->recent = recent;
    publisher->released = INT64_MAX;
    pthread_mutex_init(&publisher->lock, NULL);
    return publisher;
}

void publisher_free(struct publisher *publisher)
{
    office_release(&publisher->office);
    pthread_mutex_destroy(&publisher->lock);
    free(publisher->stations);
    free(publisher->waiting);
    free(publisher);
}

/* A relay that has lost blocks doesn't count until what it was sent before is final without it. */
static void counted_progress(const struct publisher *publisher, struct relay_progress *relays)
{
    for (size_t i = 0; publisher->office && i < publisher->office->relay_count; i++) {
        const struct station *station = &publisher->stations[i];
        relays[i] = station->progress;
        if (relays[i].lacking > 0 && publisher->final[TRACK_BLOCKS] < station->doubted_to)
            relays[i].held[TRACK_BLOCKS] = relays[i].lacking - 1;
    }
}

/* With the lock held. False if the errand must wait on. */
static bool finish_if_due(struct publisher *publisher, struct errand *errand, int64_t now)
{
    struct answer *answer = &errand->answer;
    answer->final = answer->position <= publisher->final[answer->track];
    if (!answer->final && now < errand->deadline)
        return false;
    struct relay_progress relays[RELAYS_MAX] = {0};
    counted_progress(publisher, relays);
    answer->holders = progress_holders(publisher->office, relays, answer->track, answer->position);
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
    struct relay_progress relays[RELAYS_MAX] = {0};
    counted_progress(publisher, relays);
    for (enum track track = 0; track < TRACK_COUNT; track++)
        publisher->final[track] =
            max_int64(publisher->final[track], progress_final(publisher->office, relays, track));
    finish_due(publisher, clock_ms());
}

/*
 * A block whose author is lost can be recovered only if no relay but the author's own may have it
 * unseen. So an own relay gets a block after another has it.
 */
static int64_t end_for(const struct publisher *publisher, size_t index, enum track track)
{
    if (track != TRACK_BLOCKS)
        return publisher->ends[track];
    int64_t end = min_int64(publisher->ends[track], publisher->released);
    size_t listed = publisher->office->relay_count;
    if (!publisher->own || (index < listed && !(publisher->own >> index & 1)))
        return end;
    int64_t elsewhere = 0;
    for (size_t i = 0; i < listed; i++)
        if (!(publisher->own >> i & 1))
            elsewhere = max_int64(elsewhere, publisher->stations[i].progress.held[track]);
    return min_int64(end, elsewhere);
}

/* With the lock held. Blocks are announced by the booker, and notices by the inspectors too. */
static void extend(struct publisher *publisher, enum track track, int64_t end)
{
    publisher->ends[track] = max_int64(publisher->ends[track], end);
    for (size_t i = 0; i < publisher->station_count; i++) {
        struct post *post = &publisher->stations[i].post;
        int64_t its_end = end_for(publisher, i, track);
        if (max_int64(post->ends[track], post->held[track]) < its_end && post->news)
            cancel_raise(post->news);
        post->ends[track] = its_end;
    }
}

static void take_report(void *context, struct post *post)
{
    struct publisher *publisher = context;
    struct station *station = (struct station *)post;
    for (int64_t *held = &post->held[TRACK_BLOCKS];
         station->sightings[(*held + 1) % SIGHTINGS_KEPT] == *held + 1;)
        ++*held;
    struct relay_progress before = station->progress;
    struct relay_progress now = {
        .held = {post->held[TRACK_BLOCKS], post->held[TRACK_NOTICES]},
        .lacking = post->lacking,
        .fault = post->feeder_fault ? post->feeder_fault : post->inspector_fault,
    };
    if (now.lacking > 0 && before.lacking == 0)
        station->doubted_to = now.held[TRACK_BLOCKS];
    station->progress = now;
    station->is_unstored = true;
    count_copies(publisher);
    if (publisher->own)
        extend(publisher, TRACK_BLOCKS, 0);

    struct error trouble;
    if (now.fault == before.fault && (now.lacking > 0) == (before.lacking > 0))
        return;
    if (progress_is_sound(&now, &post->relay, &trouble))
        setup_log(publisher->setup, _("%s is in order again."), post->relay.text);
    else
        setup_log(publisher->setup, "%s", trouble.message);
}

static void take_notices(void *context, int64_t last_notice)
{
    extend(context, TRACK_NOTICES, last_notice);
}

static void stop_stations(struct publisher *publisher, struct db *db)
{
    for (size_t i = 0; i < publisher->station_count; i++) {
        struct post *post = &publisher->stations[i].post;
        cancel_raise(post->stop);
        cancel_raise(post->alert);
    }
    for (size_t i = 0; i < publisher->station_count; i++) {
        pthread_join(publisher->stations[i].feeder, NULL);
        if (publisher->setup->serves)
            pthread_join(publisher->stations[i].inspector, NULL);
    }
    for (size_t i = 0; i < publisher->station_count; i++) {
        struct post *post = &publisher->stations[i].post;
        cancel_free(post->stop);
        cancel_free(post->alert);
        cancel_free(TAKE(post->news));
    }
    publisher_store_progress(publisher, db);
}

static void start_station(struct publisher *publisher, const struct url *relay, struct db *db)
{
    struct station *station = &publisher->stations[publisher->station_count++];
    station->progress = progress_recall(db, relay);
    station->progress.fault = FAULT_NONE;
    station->doubted_to = station->progress.held[TRACK_BLOCKS];
    station->post = (struct post){
        .setup = publisher->setup,
        .office = publisher->office,
        .recent = publisher->recent,
        .relay = *relay,
        .stop = cancel_new(),
        .news = cancel_new(),
        .alert = cancel_new(),
        .report = take_report,
        .announce = take_notices,
        .context = publisher,
        .lock = &publisher->lock,
        .lacking = station->progress.lacking,
    };
    memcpy(station->post.held, station->progress.held, sizeof station->post.held);
    station->feeder = thread_start(feeder_run, &station->post);
    if (publisher->setup->serves)
        station->inspector = thread_start(inspector_run, &station->post);
}

void publisher_set_office(struct publisher *publisher, const struct office *office, struct db *db)
{
    stop_stations(publisher, db);
    LOCKED(&publisher->lock);
    office_release(&publisher->office);
    publisher->office = office_share(office);
    free(publisher->stations);
    struct archives archives = archives_of(office);
    publisher->stations =
        xcalloc(office->relay_count + archives.count, sizeof *publisher->stations);
    publisher->station_count = 0;
    for (size_t i = 0; i < office->relay_count; i++)
        start_station(publisher, &office->relays[i].url, db);
    for (size_t i = 0; i < archives.count; i++)
        start_station(publisher, &archives.urls[i], db);
    count_copies(publisher);
}

void publisher_announce(struct publisher *publisher, struct db *db)
{
    int64_t ends[TRACK_COUNT] = {track_end(db, TRACK_BLOCKS), track_end(db, TRACK_NOTICES)};
    LOCKED(&publisher->lock);
    for (enum track track = 0; track < TRACK_COUNT; track++)
        extend(publisher, track, ends[track]);
}

void publisher_hold_back(struct publisher *publisher, int64_t height, relay_set own)
{
    LOCKED(&publisher->lock);
    publisher->released = height;
    publisher->own = own;
}

void publisher_credit(struct publisher *publisher, const struct url *relay, int64_t height)
{
    LOCKED(&publisher->lock);
    for (size_t i = 0; i < publisher->station_count; i++) {
        struct station *station = &publisher->stations[i];
        struct post *post = &station->post;
        if (!url_equal(&post->relay, relay) || height <= post->held[TRACK_BLOCKS])
            continue;
        station->sightings[height % SIGHTINGS_KEPT] = height;
        if (height > post->held[TRACK_BLOCKS] + 1)
            continue;
        if (post->held[TRACK_NOTICES] >= post->ends[TRACK_NOTICES])
            post->feeder_fault = FAULT_NONE;
        take_report(publisher, post);
    }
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
    stop_stations(publisher, db);
    LOCKED(&publisher->lock);
    finish_due(publisher, NEVER);
}

struct unstored {
    struct url relay;
    struct relay_progress progress;
    struct relay_tally tally;
};

static struct unstored *take_unstored(struct publisher *publisher, size_t *count)
{
    struct unstored *all = NULL;
    LOCKED(&publisher->lock);
    for (size_t i = 0; i < publisher->station_count; i++) {
        struct station *station = &publisher->stations[i];
        struct unstored one = {station->post.relay, station->progress, station->post.tally};
        if (station->is_unstored)
            ARRAY_PUSH(all, *count, one);
        station->is_unstored = false;
        station->post.tally = (struct relay_tally){0};
    }
    return all;
}

void publisher_store_progress(struct publisher *publisher, struct db *db)
{
    size_t count = 0;
    AUTO_FREE struct unstored *all = take_unstored(publisher, &count);
    if (count == 0)
        return;
    db_begin(db, DB_REPEATABLE);
    for (size_t i = 0; i < count; i++) {
        progress_store(db, &all[i].relay, &all[i].progress);
        if (all[i].tally.calls > 0)
            tally_store(db, &all[i].relay, &all[i].tally);
    }
    struct error error;
    bool is_stored = db_commit(db, &error);

    /* What a full disk didn't take is tried again. Its samples are let go. */
    LOCKED(&publisher->lock);
    if (!is_stored && !publisher->cannot_store)
        setup_log(publisher->setup, "%s", error.message);
    publisher->cannot_store = !is_stored;
    for (size_t i = 0; i < publisher->station_count; i++)
        publisher->stations[i].is_unstored |= !is_stored;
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
    for (size_t i = 0; i < publisher->station_count; i++) {
        const struct relay_progress *progress = &publisher->stations[i].progress;
        for (enum track track = 0; track < TRACK_COUNT; track++)
            if (!progress->fault && progress->held[track] < publisher->ends[track])
                return true;
    }
    return false;
}

void publisher_linger(struct publisher *publisher, struct patience patience)
{
    while (is_sending(publisher) && patience_sleep(patience, POLL_MS))
        continue;
}
