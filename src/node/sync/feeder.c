#include "node/sync/feeder.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/quote.h"
#include "node/sync/recent.h"

#include <stdatomic.h>
#include <string.h>

enum {
    RETRY_FIRST_MS = 100,
    RETRY_MOST_MS = 5000,

    /* Enough to read back about 200 payments a second, and what a quiet moment saves up. */
    READ_BACK_BYTES_PER_MS = 200,
    READ_BACK_BURST = 1 << 20,
    REVIEW_PAUSE_MS = 1000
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

    int64_t allowance; /* of bytes to read back, as of `allowance_at` */
    int64_t allowance_at;
    bool has_lost;        /* a block, so that its OK is never taken on trust again */
    int64_t trusted_from; /* the blocks above this, */
    int64_t trusted_to;   /* up to this, may not have been read back yet */
};

static bool may_read_back(struct feeder *feeder)
{
    int64_t now = clock_ms();
    feeder->allowance = min_int64(
        feeder->allowance + (now - feeder->allowance_at) * READ_BACK_BYTES_PER_MS, READ_BACK_BURST);
    feeder->allowance_at = now;
    return feeder->allowance > 0 || feeder->has_lost;
}

/*
 * Reading a block back costs more than booking it. So in a rush a relay that has never lost one
 * is believed, is still sampled as the allowance grows, and is reviewed when the rush is over.
 */
static enum fault deliver_blocks(struct feeder *feeder, struct parcel *parcel)
{
    const struct url *relay = &feeder->setup.relay;
    bool accepted = false;
    if (!may_read_back(feeder) && parcel->count > 0 &&
        !parcel_send(parcel, feeder->mailbox, relay, feeder->stop, &accepted) && accepted) {
        if (feeder->trusted_from >= feeder->trusted_to)
            feeder->trusted_from = parcel->positions[0] - 1;
        feeder->trusted_to = parcel->positions[parcel->count - 1];
        memset(parcel->held, true, sizeof parcel->held);
        return FAULT_NONE;
    }
    enum fault fault = parcel_deliver(parcel, feeder->mailbox, relay, feeder->stop);
    feeder->allowance -= (int64_t)parcel_weight(parcel);
    feeder->has_lost |= parcel->was_resent;
    return fault;
}

/* Reads back one parcel of those that were believed. False if it got nowhere. */
static bool review(struct feeder *feeder)
{
    const struct url *relay = &feeder->setup.relay;
    SCOPED(parcel) parcel = {0};
    track_load(&parcel, feeder->db, TRACK_BLOCKS, feeder->trusted_from, feeder->trusted_to);
    if (parcel.count == 0 || parcel_look_up(&parcel, feeder->mailbox, relay, feeder->stop))
        return false;
    feeder->allowance -= (int64_t)parcel_weight(&parcel);
    feeder->has_lost |= parcel_missing(&parcel) > 0;
    if (parcel_deliver(&parcel, feeder->mailbox, relay, feeder->stop) ||
        parcel_missing(&parcel) > 0)
        return false;
    feeder->trusted_from = parcel.positions[parcel.count - 1];
    return true;
}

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

static bool is_current_quote(const struct node *node, const struct event *event)
{
    if (event->kind != KIND_QUOTE)
        return false;
    OWNED(office) *office = ledger_share_office(node->ledger);
    struct quote quote;
    return quote_verify(&quote, event, office, NULL) && clock_now() <= quote.expires;
}

/*
 * A block is sent until it is kept, and so is a quote that may still be handed out. Another notice
 * that a relay won't keep is passed over, since it may be too large for it or replaced by now, and
 * must not hold up the rest.
 */
static void advance(struct feeder *feeder, enum track track, const struct parcel *parcel)
{
    bool passes_over = track == TRACK_NOTICES && !feeder->progress.fault;
    for (size_t i = 0; i < parcel->count; i++) {
        if (!parcel->held[i] &&
            (!passes_over || is_current_quote(feeder->setup.node, parcel->events[i])))
            return;
        feeder->progress.held[track] = parcel->positions[i];
    }
}

/* Sends one parcel. False if it got nowhere. */
static bool send_round(struct feeder *feeder, enum track track)
{
    int64_t before = feeder->progress.held[track];
    SCOPED(parcel) parcel = {0};
    int64_t last = feeder->ends[track];
    if (track != TRACK_BLOCKS ||
        !recent_blocks_load(feeder->setup.node->recent, &parcel, before, last))
        track_load(&parcel, feeder->db, track, before, last);
    if (!db_check(feeder->db, NULL))
        return false;

    enum fault fault = track == TRACK_BLOCKS ? deliver_blocks(feeder, &parcel)
                                             : parcel_deliver(&parcel, feeder->mailbox,
                                                              &feeder->setup.relay, feeder->stop);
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
static bool send_rounds(struct feeder *feeder)
{
    for (enum track track = 0; track < TRACK_COUNT; track++)
        if (is_behind(feeder, track) && !send_round(feeder, track))
            return false;
    return true;
}

/* False if the relay failed. A review waits for a lull, unless the relay has lost blocks. */
static bool take_step(struct feeder *feeder, struct patience patience)
{
    cancel_lower(feeder->news);
    bool owes_review = feeder->trusted_from < feeder->trusted_to;
    if (owes_review && feeder->has_lost)
        return review(feeder);
    if (is_behind(feeder, TRACK_BLOCKS) || is_behind(feeder, TRACK_NOTICES))
        return send_rounds(feeder);
    if (owes_review)
        patience = patience_within(patience, REVIEW_PAUSE_MS);
    return patience_wait(patience, cancel_fd(feeder->news)) || !owes_review || review(feeder);
}

static void feed(struct feeder *feeder)
{
    struct patience patience = {.deadline = NEVER, .cancel = feeder->stop};
    while (!patience_is_over(patience)) {
        feeder->failures = take_step(feeder, patience) ? 0 : feeder->failures + 1;
        if (feeder->failures > 0)
            patience_sleep(patience, backoff_ms(feeder->failures, RETRY_FIRST_MS, RETRY_MOST_MS));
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
    feeder->allowance = READ_BACK_BURST;
    feeder->allowance_at = clock_ms();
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
