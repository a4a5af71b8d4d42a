#include "node/feeder.h"

#include "base/i18n.h"
#include "base/memory.h"

#include <stdatomic.h>

enum {
    RETRY_FIRST_MS = 100,
    RETRY_MOST_MS = 5000
};

struct feeder {
    struct feeder_setup setup;
    pthread_t thread;
    struct cancel *stop;
    struct cancel *news;
    _Atomic int64_t ends[TRACK_COUNT];

    struct db *db;
    struct mailbox *mailbox;
    struct relay_progress progress;
    size_t failures; /* rounds in a row that got nowhere */
};

static void log_failure(const struct feeder *feeder, enum track track)
{
    const struct node *node = feeder->setup.node;
    const char *relay = feeder->setup.relay.text;
    if (feeder->progress.fault)
        node_log(node, _("Can't publish to %s: %s"), relay, fault_text(feeder->progress.fault));
    else if (track == TRACK_BLOCKS)
        node_log(node, _("%s doesn't keep block %lld. Run \"krog-node doctor\"."), relay,
                 (long long)feeder->progress.held[track] + 1);
}

/*
 * A block is sent until it is kept. A notice that a relay won't keep is passed over, since it may
 * be too large for it or replaced by now, and must not hold up the rest.
 */
static void advance(struct feeder *feeder, enum track track, const struct parcel *parcel)
{
    bool passes_over = track == TRACK_NOTICES && !feeder->progress.fault;
    for (size_t i = 0; i < parcel->count && (parcel->held[i] || passes_over); i++)
        feeder->progress.held[track] = parcel->positions[i];
}

/* Sends one parcel. False if it got nowhere. */
static bool send_round(struct feeder *feeder, enum track track)
{
    int64_t before = feeder->progress.held[track];
    SCOPED(parcel) parcel = {0};
    postbag_load(&parcel, feeder->db, track, before, feeder->ends[track]);
    if (!db_check(feeder->db, NULL))
        return false;

    enum fault fault = parcel_deliver(&parcel, feeder->mailbox, &feeder->setup.relay, feeder->stop);
    if (cancel_is_raised(feeder->stop))
        return false;
    feeder->progress.fault = fault;
    advance(feeder, track, &parcel);
    feeder->setup.report(feeder->setup.context, feeder->setup.index, &feeder->progress);

    bool moved = feeder->progress.held[track] > before;
    if (!moved && feeder->failures == 0)
        log_failure(feeder, track);
    if (moved && feeder->failures > 0)
        node_log(feeder->setup.node, _("%s takes events again."), feeder->setup.relay.text);
    return moved;
}

static bool is_behind(const struct feeder *feeder, enum track track)
{
    return feeder->progress.held[track] < feeder->ends[track];
}

/* The tracks take turns, so that neither a rush of blocks nor a snapshot starves the other. */
static void feed(struct feeder *feeder)
{
    struct patience patience = {.deadline = NEVER, .cancel = feeder->stop};
    while (!patience_is_over(patience)) {
        cancel_lower(feeder->news);
        bool is_idle = true;
        bool moved = true;
        for (enum track track = 0; track < TRACK_COUNT && moved; track++) {
            if (is_behind(feeder, track)) {
                is_idle = false;
                moved = send_round(feeder, track);
            }
        }
        feeder->failures = moved ? 0 : feeder->failures + 1;
        if (!moved)
            patience_sleep(patience, backoff_ms(feeder->failures, RETRY_FIRST_MS, RETRY_MOST_MS));
        else if (is_idle)
            patience_wait(patience, cancel_fd(feeder->news));
    }
}

static void *run(void *argument)
{
    struct feeder *feeder = argument;
    const struct node *node = feeder->setup.node;
    OWNED(db) *db = node_connect(node);
    OWNED(mailbox) *mailbox = mailbox_new(node->setup.net, node->setup.allow_local);
    feeder->db = db;
    feeder->mailbox = mailbox;
    if (db)
        feed(feeder);
    return NULL;
}

struct feeder *feeder_new(const struct feeder_setup *setup)
{
    struct feeder *feeder = xcalloc(1, sizeof *feeder);
    feeder->setup = *setup;
    feeder->progress = setup->progress;
    feeder->stop = cancel_new();
    feeder->news = cancel_new();
    feeder->thread = thread_start(run, feeder);
    return feeder;
}

void feeder_free(struct feeder *feeder)
{
    cancel_raise(feeder->stop);
    pthread_join(feeder->thread, NULL);
    cancel_free(feeder->news);
    cancel_free(feeder->stop);
    free(feeder);
}

void feeder_announce(struct feeder *feeder, const int64_t ends[TRACK_COUNT])
{
    for (enum track track = 0; track < TRACK_COUNT; track++)
        feeder->ends[track] = ends[track];
    cancel_raise(feeder->news);
}
