#include "node/mender.h"

#include "base/i18n.h"

enum {
    FIRST_CHECK_MS = 2000,
    CHECK_EVERY_MS = SECONDS_PER_DAY * MS_PER_SECOND,
    RETRY_MS = SECONDS_PER_HOUR * MS_PER_SECOND,
    PAUSE_MS = 250
};

static void mend_parcel(const struct mending *mending, enum track track, struct parcel *parcel,
                        struct mended *mended)
{
    mended->fault = parcel_look_up(parcel, mending->mailbox, mending->relay, mending->cancel);
    if (mended->fault)
        return;
    mended->missing += parcel_missing(parcel);
    if (mending->repairs)
        mended->fault = parcel_deliver(parcel, mending->mailbox, mending->relay, mending->cancel);
    for (size_t i = 0; i < parcel->count && track == TRACK_BLOCKS; i++)
        if (!parcel->held[i] && mended->blocks_lacking++ == 0)
            mended->first_lacking = parcel->positions[i];
}

static void mend_track(const struct mending *mending, enum track track, struct mended *mended)
{
    struct patience patience = {.deadline = NEVER, .cancel = mending->cancel};
    for (int64_t after = 0; !mended->fault;) {
        SCOPED(parcel) parcel = {0};
        postbag_load(&parcel, mending->db, track, after, mending->last[track]);
        if (parcel.count == 0)
            return;
        mend_parcel(mending, track, &parcel, mended);
        after = parcel.positions[parcel.count - 1];
        if (parcel.count == PARCEL_MAX)
            patience_sleep(patience, mending->pause_ms);
    }
}

struct mended mend_relay(const struct mending *mending)
{
    struct mended mended = {0};
    for (enum track track = 0; track < TRACK_COUNT; track++)
        mend_track(mending, track, &mended);
    return mended;
}

static void log_mended(const struct node *node, const struct url *relay,
                       const struct mended *mended)
{
    if (mended->fault)
        node_log(node, _("Can't check the copies on %s: %s"), relay->text,
                 fault_text(mended->fault));
    else if (mended->blocks_lacking > 0)
        node_log(node, _("%s has lost block %lld, and won't take it back."), relay->text,
                 (long long)mended->first_lacking);
    else if (mended->missing > 0)
        node_log(node,
                 ngettext("Sent %2$s %1$zu event that it had lost.",
                          "Sent %2$s %1$zu events that it had lost.", mended->missing),
                 mended->missing, relay->text);
}

/* True if every relay could be checked. What is above its progress is still its feeder's. */
static bool mend_all(struct node *node, struct db *db)
{
    OWNED(office) *office = ledger_share_office(node->ledger);
    OWNED(mailbox) *mailbox = mailbox_new(node->setup.net, node->setup.allow_local);
    bool complete = true;
    for (size_t i = 0; i < office->relay_count; i++) {
        const struct url *relay = &office->relays[i].url;
        struct relay_progress progress = postbag_progress(db, relay);
        struct mending mending = {
            .db = db,
            .mailbox = mailbox,
            .relay = relay,
            .cancel = node->stop,
            .repairs = true,
            .last = {progress.held[TRACK_BLOCKS], progress.held[TRACK_NOTICES]},
            .pause_ms = PAUSE_MS,
        };
        struct mended mended = mend_relay(&mending);
        if (cancel_is_raised(node->stop))
            break;
        log_mended(node, relay, &mended);
        complete &= !mended.fault;
    }
    return db_check(db, NULL) && complete;
}

void *mender_run(void *argument)
{
    struct node *node = argument;
    OWNED(db) *db = node_connect(node);
    struct patience patience = {.deadline = NEVER, .cancel = node->stop};
    int64_t pause_ms = FIRST_CHECK_MS;
    while (db && patience_sleep(patience, pause_ms) && node_await_signing(node))
        pause_ms = mend_all(node, db) ? CHECK_EVERY_MS : RETRY_MS;
    return NULL;
}
