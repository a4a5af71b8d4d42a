#include "node/sync/repair.h"

#include "base/i18n.h"
#include "node/sync/progress.h"

enum {
    FIRST_CHECK_MS = 2000,
    CHECK_EVERY_MS = SECONDS_PER_DAY * MS_PER_SECOND,
    RETRY_MS = SECONDS_PER_HOUR * MS_PER_SECOND,
    PAUSE_MS = 250,
    RUSH_ENTRIES = 50 /* within one pause */
};

static void repair_parcel(const struct repair *repair, enum track track, struct parcel *parcel,
                          struct repair_result *result)
{
    result->fault = parcel_look_up(parcel, repair->mailbox, repair->relay, repair->cancel);
    if (result->fault)
        return;
    result->missing += parcel_missing(parcel);
    if (repair->repairs)
        result->fault = parcel_deliver(parcel, repair->mailbox, repair->relay, repair->cancel);
    for (size_t i = 0; i < parcel->count && track == TRACK_BLOCKS; i++)
        if (!parcel->held[i] && result->blocks_lacking++ == 0)
            result->first_lacking = parcel->positions[i];
}

/* Reading back costs as much as booking, so it also waits for a rush of payments to end. */
static void give_way(const struct repair *repair)
{
    struct patience patience = {.deadline = NEVER, .cancel = repair->cancel};
    int64_t before;
    do
        before = books_tip(repair->db, NEWEST).entries;
    while (patience_sleep(patience, PAUSE_MS) &&
           books_tip(repair->db, NEWEST).entries - before > RUSH_ENTRIES);
}

static void repair_track(const struct repair *repair, enum track track,
                         struct repair_result *result)
{
    for (int64_t after = 0; !result->fault;) {
        SCOPED(parcel) parcel = {0};
        track_load(&parcel, repair->db, track, after, repair->last[track]);
        if (parcel.count == 0)
            return;
        repair_parcel(repair, track, &parcel, result);
        after = parcel.positions[parcel.count - 1];
        if (parcel.count == PARCEL_MAX && repair->gives_way)
            give_way(repair);
    }
}

struct repair_result repair_relay(const struct repair *repair)
{
    struct repair_result result = {0};
    for (enum track track = 0; track < TRACK_COUNT; track++)
        repair_track(repair, track, &result);
    return result;
}

static void log_result(const struct node *node, const struct url *relay,
                       const struct repair_result *result)
{
    if (result->fault)
        node_log(node, _("Can't check the copies on %s: %s"), relay->text,
                 fault_text(result->fault));
    else if (result->blocks_lacking > 0)
        node_log(node, _("%s has lost block %lld, and won't take it back."), relay->text,
                 (long long)result->first_lacking);
    else if (result->missing > 0)
        node_log(node,
                 ngettext("Sent %2$s %1$zu event that it had lost.",
                          "Sent %2$s %1$zu events that it had lost.", result->missing),
                 result->missing, relay->text);
}

/* True if every relay could be checked. What is above its progress is still its feeder's. */
static bool repair_all(struct node *node, struct db *db)
{
    OWNED(office) *office = ledger_share_office(node->ledger);
    OWNED(mailbox) *mailbox = mailbox_new(node->setup.net, node->setup.allow_local);
    bool complete = true;
    for (size_t i = 0; i < office->relay_count; i++) {
        const struct url *relay = &office->relays[i].url;
        struct relay_progress progress = progress_recall(db, relay);
        struct repair repair = {
            .db = db,
            .mailbox = mailbox,
            .relay = relay,
            .cancel = node->stop,
            .repairs = true,
            .last = {progress.held[TRACK_BLOCKS], progress.held[TRACK_NOTICES]},
            .gives_way = true,
        };
        struct repair_result result = repair_relay(&repair);
        if (cancel_is_raised(node->stop))
            break;
        log_result(node, relay, &result);
        complete &= !result.fault;
    }
    return db_check(db, NULL) && complete;
}

void *repair_run(void *argument)
{
    struct node *node = argument;
    OWNED(db) *db = node_connect(node);
    struct patience patience = node_lifetime(node);
    int64_t pause_ms = FIRST_CHECK_MS;
    while (db && patience_sleep(patience, pause_ms) && node_await_signing(node))
        pause_ms = repair_all(node, db) ? CHECK_EVERY_MS : RETRY_MS;
    return NULL;
}
