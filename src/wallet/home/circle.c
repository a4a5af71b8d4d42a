#include "wallet/home/circle.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/link.h"
#include "wallet/home/schema.h"

bool circle_parse_link(struct link *link, const char *text, bool allow_local, struct error *error)
{
    struct error why = {0};
    if (link_parse(link, text, allow_local, &why))
        return true;
    if (!allow_local && link_parse(link, text, true, NULL))
        return failf(error, why.code,
                     _("This link's relays are on this machine or unencrypted. If it is a practice "
                       "circle, run Krog again with --allow-local."));
    return fail_as(error, &why);
}

static struct office *discover(const struct reader_setup *setup, struct patience patience,
                               struct error *error)
{
    OWNED(reader) *reader = reader_new(setup, error);
    if (!reader || !reader_discover(reader, patience, error))
        return NULL;
    return office_share(reader_office(reader));
}

struct office *circle_preview(struct net *net, const struct link *link, bool allow_local,
                              struct patience patience, struct error *error)
{
    OWNED(db) *scratch = schema_open(":memory:", error);
    struct reader_setup setup = {
        .net = net, .db = scratch, .link = link, .allow_local = allow_local};
    return scratch ? discover(&setup, patience, error) : NULL;
}

static bool can_pin(const struct wallet *wallet, const struct pin *pin, struct error *error)
{
    if (!wallet->has_circle || pin_equal(&wallet->link.pin, pin))
        return true;
    if (digest_equal(&wallet->link.pin.id, &pin->id))
        return fail(error, ERROR_WRONG_GENESIS);
    return failf(error, ERROR_OTHER_CIRCLE,
                 _("This home belongs to another circle. Give the new one a home of its own, with "
                   "--circle NAME or --home DIR."));
}

static bool pin_link(struct wallet *wallet, const struct link *link, bool allow_local,
                     struct error *error)
{
    db_begin(wallet->db, DB_DURABLE);
    /* Another process may have added a circle meanwhile. */
    if (!wallet_reload(wallet, error) || !can_pin(wallet, &link->pin, error)) {
        db_rollback(wallet->db);
        return false;
    }
    const struct link *invited = link->has_invite || !wallet->has_circle ? link : &wallet->link;
    struct link pinned = link_to_circle(link);
    pinned.has_invite = invited->has_invite;
    pinned.invite = invited->invite;
    AUTO_FREE char *text = link_text(&pinned);
    wallet_set_setting(wallet, "link", text);
    if (allow_local)
        wallet_set_setting(wallet, "allow_local", "1");
    return db_commit(wallet->db, error) && wallet_reload(wallet, error);
}

bool circle_add(struct wallet *wallet, const struct link *link, bool allow_local,
                struct patience patience, struct error *error)
{
    if (!can_pin(wallet, &link->pin, error))
        return false;
    if (!wallet->net)
        return pin_link(wallet, link, allow_local, error);
    struct reader_setup setup = wallet_reader_setup(wallet, link);
    setup.allow_local = allow_local;
    struct error why = {0};
    OWNED(office) *office = discover(&setup, patience, &why);
    /* A circle that has forked is pinned all the same, so that its alarm can be looked into. */
    if ((office || why.code == ERROR_FORK) && !pin_link(wallet, link, allow_local, error))
        return false;
    return office || fail_as(error, &why);
}

struct link circle_link(struct wallet *wallet)
{
    const struct office *office = wallet_office(wallet);
    return office ? link_of_office(office, NOTE_HINTS_MAX) : link_to_circle(&wallet->link);
}

bool circle_address(struct wallet *wallet, struct link *link, struct error *error)
{
    if (!wallet_is_ready(wallet, error))
        return false;
    struct link circle = circle_link(wallet);
    *link = link_to_member(&circle, &wallet->key);
    return true;
}
