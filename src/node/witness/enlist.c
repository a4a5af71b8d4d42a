#include "node/witness/enlist.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "core/rules/heart.h"
#include "node/follow/replay.h"
#include "node/home/policy.h"
#include "node/sync/parcel.h"
#include "node/trade/remote.h"

enum {
    FIND_MS = 20000
};

static bool check_governed(const struct node_setup *setup, const struct link *link,
                           struct cancel *cancel, struct error *error)
{
    OWNED(db) *scratch = remote_scratch(error);
    OWNED(reader) *reader =
        scratch ? remote_reader(setup, scratch, link, patience_for(FIND_MS, cancel), error) : NULL;
    return reader && (office_is_governed(reader_office(reader)) ||
                      failf(error, ERROR_DECLINED,
                            _("%s is run by its operator alone, who must first name its stewards "
                              "with \"krog-node heart appoint\"."),
                            reader_office(reader)->name));
}

static bool verify_ledger(const struct node_setup *setup, const struct link *link,
                          struct cancel *cancel, struct error *error)
{
    SCOPED(keyset) keyset = {0};
    if (!keyset_create_witness(&keyset, setup->home, error) ||
        !policy_save(&(struct policy){.allow_local = setup->allow_local}, setup->home, error))
        return false;
    struct db *db = node_home_ledger(setup->home, error);
    OWNED(ledger) *ledger = db ? ledger_open(db, error) : NULL;
    if (!ledger ||
        !replay_from_relays(&(struct replay){setup, &keyset, ledger, cancel}, link, error))
        return false;
    db_sync(db);
    return db_check(db, error);
}

static bool move_in(const struct node_home *from, const struct node_home *to, const char *name,
                    struct error *error)
{
    AUTO_FREE char *source = node_home_file(from, name);
    AUTO_FREE char *target = node_home_file(to, name);
    return !file_exists(source) || file_move(source, target, error);
}

bool enlist_home(const struct node_setup *setup, const struct link *link, struct cancel *cancel,
                 struct error *error)
{
    AUTO_FREE char *path =
        xasprintf("%s/verifying-%s", setup->home->path, scope_hex(&link->pin.id).text);
    OWNED(node_home) *annex = node_home_new(path, error);
    struct node_setup within = *setup;
    within.home = annex;
    if (!annex || !check_governed(setup, link, cancel, error) || !folder_create(path, error) ||
        !node_home_lock(annex, patience_for(0, NULL), error) ||
        !verify_ledger(&within, link, cancel, error) ||
        !move_in(annex, setup->home, "keys", error) ||
        !move_in(annex, setup->home, "ledger.db-wal", error) ||
        !move_in(annex, setup->home, "ledger.db", error))
        return false;
    folder_remove(path);
    return true;
}

relay_set enlist_offer(const struct node_setup *setup, const struct office *office,
                       struct seat *seat, struct cancel *cancel, struct error *error)
{
    SCOPED(keyset) keyset = {0};
    if (!keyset_load(&keyset, setup->home, error))
        return 0;
    seat->key = *signer_key(keyset_proposer(&keyset));
    seat->offered_at = clock_now();
    OWNED(event) *offer = offer_to_event(seat, &office->pin.id);
    signer_sign_event(keyset_proposer(&keyset), offer);

    OWNED(mailbox) *mailbox = mailbox_new(setup->net, setup->allow_local);
    relay_set holders = 0;
    for (size_t i = 0; i < office->relay_count; i++) {
        struct parcel borrowed = {.events = {offer}, .count = 1};
        if (!parcel_deliver(&borrowed, mailbox, &office->relays[i].url, cancel) && borrowed.held[0])
            holders |= 1U << i;
    }
    if (!holders)
        error_setf(error, ERROR_NOT_PUBLISHED,
                   _("No relay has taken the offer. Check the connection and the clock, and run "
                     "this again."));
    return holders;
}

bool witness_own_api(struct url *api, const struct node_home *home, const struct office *office)
{
    struct key key;
    if (!keyset_witness_key(&key, home))
        return false;
    *api = office->api;
    if (key_equal(&key, &office->proposer))
        return true;
    OWNED(db) *db = node_home_open(home, NULL);
    if (!db)
        return false;
    OWNED(office) *shared = office_share(office);
    struct state state = books_state(db);
    state.office = shared;
    return heart_witness_api(api, &state, &key);
}
