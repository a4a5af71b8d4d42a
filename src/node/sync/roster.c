#include "node/sync/roster.h"

#include "base/i18n.h"
#include "base/text.h"
#include "core/ledger/archives.h"
#include "core/ledger/mirror.h"
#include "node/sync/names.h"
#include "node/sync/probe.h"
#include "node/sync/progress.h"
#include "node/sync/repair.h"

const struct office_relay *roster_find_relay(const struct office *office, const struct url *relay)
{
    for (size_t i = 0; i < office->relay_count; i++)
        if (url_equal(&office->relays[i].url, relay))
            return &office->relays[i];
    return NULL;
}

bool roster_has_change(const struct office *office, const struct roster_change *change)
{
    if (change->type == ERRAND_API)
        return text_equal(office->api.text, change->url->text);
    const struct office_relay *listed = roster_find_relay(office, change->url);
    struct archives archives = archives_of(office);
    const char *present = archives_have(&archives, change->url) ? "" : NULL;
    if (listed)
        present = listed->operator_name;
    return present ? text_equal(present, change->operator_name) : !change->operator_name;
}

static bool change_relay(struct roster *roster, const struct office *office,
                         const struct roster_change *change, struct error *error)
{
    struct archives archives = archives_of(office);
    roster->archive = change->url;
    roster->lists_archive = text_equal(change->operator_name, "");
    if (roster->lists_archive && archives.count == ARCHIVES_MAX &&
        !archives_have(&archives, change->url))
        return failf(error, ERROR_USAGE, _("A circle has at most %d archives. Remove one first."),
                     ARCHIVES_MAX);
    return roster_set_relay(roster, change->url,
                            roster->lists_archive ? NULL : change->operator_name) ||
           failf(error, ERROR_USAGE, _("A circle lists at most %d relays. Remove one first."),
                 RELAYS_MAX);
}

struct office *roster_changed(const struct office *office, const struct roster_change *change,
                              int64_t height, struct error *error)
{
    struct roster roster = mirror_roster(office);
    if (change->type == ERRAND_API)
        roster.api = change->url->text;
    else if (!change_relay(&roster, office, change, error))
        return NULL;
    struct office *next = mirror_amend(office, &roster, height, error);
    if (!next && roster.relay_count < office->relay_count)
        error_setf(error, ERROR_DECLINED,
                   _("That would break a rule: %s Add another with \"krog-node relay add\" first."),
                   error->message);
    else if (!next)
        error_setf(error, ERROR_DECLINED, _("That would break a rule: %s"), error->message);
    return next;
}

void roster_gather_names(const struct node_setup *setup, struct db *db, const struct office *office,
                         struct cancel *cancel)
{
    OWNED(mailbox) *mailbox = mailbox_new(setup->net, setup->allow_local);
    for (size_t i = 0; i < office->relay_count; i++) {
        struct name_source source = {db, &office->pin, mailbox, &office->relays[i].url, cancel, 0};
        names_gather(&source);
    }
}

bool roster_fill_relay(const struct node_setup *setup, struct db *db, const struct office *office,
                       const struct url *relay, struct cancel *cancel, struct error *error)
{
    OWNED(mailbox) *mailbox = mailbox_new(setup->net, setup->allow_local);
    SCOPED(keyset) keyset = {0};
    if (!keyset_load(&keyset, setup->home, error) ||
        !probe_candidate(&(struct relay_probe){mailbox, relay, cancel}, keyset_prober(&keyset),
                         error))
        return false;
    roster_gather_names(setup, db, office, cancel);
    struct repair repair = {
        .db = db,
        .mailbox = mailbox,
        .relay = relay,
        .cancel = cancel,
        .repairs = true,
        .last = {track_end(db, TRACK_BLOCKS), track_end(db, TRACK_NOTICES)},
    };
    struct repair_result result = repair_relay(&repair);
    if (result.fault)
        return failf(error, ERROR_NOT_PUBLISHED,
                     _("%s wasn't listed, since it can't be filled. %s Check its URL, and try "
                       "again."),
                     relay->text, fault_text(result.fault));
    if (result.first_lacking == 1 && result.refusal == FAULT_RESTRICTED)
        return failf(error, ERROR_NOT_PUBLISHED,
                     _("%s wasn't listed, since it doesn't take this circle. If it is a box, its "
                       "keeper must first run \"krog-node host LINK\"."),
                     relay->text);
    if (result.blocks_lacking > 0)
        return failf(error, ERROR_NOT_PUBLISHED,
                     _("%s wasn't listed, since it doesn't keep block %lld. %s Ask its "
                       "operator about its limits on size, age and kinds."),
                     relay->text, (long long)result.first_lacking, fault_text(result.refusal));

    struct relay_progress progress = {
        .held = {repair.last[TRACK_BLOCKS], repair.last[TRACK_NOTICES]}};
    progress_store(db, relay, &progress);
    return db_check(db, error);
}
