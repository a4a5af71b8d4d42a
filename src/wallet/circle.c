#include "wallet/circle.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/act.h"
#include "keys/signer.h"
#include "reader/blocks.h"
#include "reader/call.h"
#include "wallet/schema.h"

bool circle_parse_link(struct link *link, const char *text, bool allow_local, struct error *error)
{
    struct error why = {0};
    if (link_parse(link, text, allow_local, &why))
        return true;
    if (!allow_local && link_parse(link, text, true, NULL))
        return failf(error, why.code,
                     _("This link's relays are on this machine or unencrypted. If it is a practice "
                       "circle, add --allow-local."));
    return failf(error, why.code, "%s", why.message);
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

static void store_link(struct wallet *wallet, const struct link *link, bool allow_local)
{
    const struct link *invited = link->has_invite || !wallet->has_circle ? link : &wallet->link;
    struct link pinned = link_to_circle(link);
    pinned.has_invite = invited->has_invite;
    pinned.invite = invited->invite;
    AUTO_FREE char *text = link_text(&pinned);
    wallet_set_setting(wallet, "link", text);
    if (allow_local)
        wallet_set_setting(wallet, "allow_local", "1");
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
    store_link(wallet, link, allow_local);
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
    return office || failf(error, why.code, "%s", why.message);
}

struct link circle_link(struct wallet *wallet)
{
    struct link link = link_to_circle(&wallet->link);
    const struct office *office = wallet_office(wallet);
    if (!office)
        return link;
    link.hint_count = min_size(office->relay_count, NOTE_HINTS_MAX);
    for (size_t i = 0; i < link.hint_count; i++)
        link.hints[i] = office->relays[i].url;
    return link;
}

bool circle_address(struct wallet *wallet, struct link *link, struct error *error)
{
    if (!wallet_is_ready(wallet, error))
        return false;
    *link = circle_link(wallet);
    link->has_receiver = true;
    link->receiver = wallet->key;
    return true;
}

bool circle_membership(struct wallet *wallet, struct patience patience, enum membership *membership,
                       struct error *error)
{
    if (!wallet->net)
        return fail(error, ERROR_OFFLINE);
    struct balance balance = wallet_balance(wallet, patience);
    if (!balance_is_present(&balance))
        return failf(error, balance.why.code, "%s", balance.why.message);
    *membership = balance_is_members(&balance) ? MEMBERSHIP_PROVEN : MEMBERSHIP_NONE;
    return true;
}

struct event *circle_join_act(const struct wallet *wallet, int64_t now)
{
    return act_join(&wallet->link.pin.id, &wallet->key, now);
}

static char *invitation_text(const struct wallet *wallet)
{
    SCOPED(buf) text = {0};
    buf_add_hex(&text, wallet->link.invite.bytes, INVITE_SIZE);
    return buf_take(&text);
}

bool circle_has_unused_invitation(struct wallet *wallet)
{
    AUTO_FREE char *used = wallet_setting(wallet, "used_invite");
    AUTO_FREE char *invitation = invitation_text(wallet);
    return wallet->link.has_invite && !text_equal(used, invitation);
}

static bool mark_invitation_used(struct wallet *wallet, struct error *error)
{
    AUTO_FREE char *invitation = invitation_text(wallet);
    if (wallet->link.has_invite)
        wallet_set_setting(wallet, "used_invite", invitation);
    return db_check(wallet->db, error);
}

/* Whatever the node said, only the ledger makes a member. `why` is its story for being none. */
static bool prove_joined(struct wallet *wallet, const struct error *why, struct patience patience,
                         enum membership *membership, struct error *error)
{
    if (!circle_membership(wallet, patience, membership, error))
        return false;
    return *membership == MEMBERSHIP_PROVEN || failf(error, why->code, "%s", why->message);
}

bool circle_send_join(struct wallet *wallet, const struct event *act, struct patience patience,
                      enum membership *membership, struct error *error)
{
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader || !circle_office(reader, patience, error))
        return false;
    struct api_request request = {
        .call = API_ACT,
        .event = act,
        .has_invite = wallet->link.has_invite,
        .invite = wallet->link.invite,
    };
    SCOPED(api_answer) answer = {0};
    struct error why = {0};
    if (!call_node(reader, &request, patience_within(patience, STEP_MS), &answer, &why))
        return prove_joined(wallet, &why, patience, membership, error);
    if (answer.type == ANSWER_WAITING) {
        *membership = MEMBERSHIP_WAITING;
        return true;
    }
    if (answer.type == ANSWER_BOOKED && !mark_invitation_used(wallet, error))
        return false;
    if (answer.type == ANSWER_REFUSAL)
        error_set(&why, answer.refusal);
    else if (answer.type != ANSWER_BOOKED ||
             blocks_await_final(reader, answer.height, patience_within(patience, STEP_MS), &why))
        error_set(&why, ERROR_BAD_ANSWER);
    return prove_joined(wallet, &why, patience, membership, error);
}

bool circle_join(struct wallet *wallet, const struct signer *signer, struct patience patience,
                 enum membership *membership, struct error *error)
{
    if (!wallet_is_ready(wallet, error))
        return false;
    OWNED(event) *act = circle_join_act(wallet, clock_now());
    signer_sign_event(signer, act);
    return circle_send_join(wallet, act, patience, membership, error);
}
