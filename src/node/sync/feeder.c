/* The thread that brings one relay up to date and keeps it so. */
#include "core/ledger/quote.h"
#include "node/sync/post.h"

#include <string.h>

enum {
    RETRY_FIRST_MS = 100,
    RETRY_MOST_MS = 5000
};

struct feeder {
    struct post *post;
    struct db *db;
    struct mailbox *mailbox;
};

/*
 * A block is sent until it is kept, and so is a quote that may still be handed out. Another notice
 * that a relay won't keep is left to the inspector, and must not hold up the rest.
 */
static bool must_be_kept(const struct post *post, enum track track, const struct event *event)
{
    struct quote quote;
    return track == TRACK_BLOCKS ||
           (event->kind == KIND_QUOTE && quote_verify(&quote, event, post->office, NULL) &&
            clock_now() <= quote.expires);
}

/* Sends one parcel from above `held`, and reads it back. False if it got nowhere. */
static bool send_round(const struct feeder *feeder, enum track track, int64_t held, int64_t end)
{
    struct post *post = feeder->post;
    SCOPED(parcel) parcel = {0};
    if (track != TRACK_BLOCKS || !recent_blocks_load(post->recent, &parcel, held, end))
        parcel_load(&parcel, feeder->db, track, held, end);
    if (!db_check(feeder->db, NULL))
        return false;
    enum fault fault = parcel_deliver(&parcel, feeder->mailbox, &post->relay, post->stop);
    if (cancel_is_raised(post->stop))
        return false;

    /* Notices may have been replaced since they were announced. */
    int64_t reached = parcel.count == 0 && track == TRACK_NOTICES ? end : held;
    bool passed_over = false;
    for (size_t i = 0; i < parcel.count; i++) {
        if (!parcel.held[i] && (fault || must_be_kept(post, track, parcel.events[i]))) {
            fault = fault ? fault : parcel.refusal;
            break;
        }
        passed_over |= !parcel.held[i] && !parcel_may_be_replaced(parcel.events[i]);
        reached = parcel.positions[i];
    }

    LOCKED(post->lock);
    post->held[track] = reached;
    post->feeder_fault = fault;
    post->passed_over |= passed_over;
    post->report(post->context, post);
    cancel_raise(post->alert);
    return reached > held;
}

/* The tracks take turns, so that neither a rush of blocks nor a snapshot starves the other. */
static bool take_step(const struct feeder *feeder, struct patience patience)
{
    struct post *post = feeder->post;
    int64_t held[TRACK_COUNT];
    int64_t ends[TRACK_COUNT];
    cancel_lower(post->news);
    pthread_mutex_lock(post->lock);
    memcpy(held, post->held, sizeof held);
    memcpy(ends, post->ends, sizeof ends);
    pthread_mutex_unlock(post->lock);

    bool is_idle = true;
    for (enum track track = 0; track < TRACK_COUNT; track++) {
        is_idle &= held[track] >= ends[track];
        if (held[track] < ends[track] && !send_round(feeder, track, held[track], ends[track]))
            return false;
    }
    if (is_idle)
        patience_wait(patience, cancel_fd(post->news));
    return true;
}

void *feeder_run(void *argument)
{
    struct post *post = argument;
    OWNED(db) *db = setup_connect(post->setup);
    OWNED(mailbox) *mailbox = mailbox_new(post->setup->net, post->setup->allow_local);
    struct feeder feeder = {post, db, mailbox};
    struct patience patience = {.deadline = NEVER, .cancel = post->stop};
    for (size_t failures = 0; db && !patience_is_over(patience);) {
        failures = take_step(&feeder, patience) ? 0 : failures + 1;
        if (failures > 0)
            patience_sleep(patience, backoff_ms(failures, RETRY_FIRST_MS, RETRY_MOST_MS));
    }
    return NULL;
}
