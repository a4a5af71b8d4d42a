#include "wallet/heart/invitations.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "keys/derived.h"
#include "wallet/heart/lookup.h"
#include "wallet/home/circle.h"

void invitation_keep(struct wallet *wallet, const struct invite *token, const char *name)
{
    struct key invite = invite_key(&wallet->link.pin.id, token);
    db_run(wallet->db, "INSERT OR IGNORE INTO invitations VALUES (?1, ?2, ?3)", db_key(&invite),
           db_blob(token->bytes, INVITE_SIZE), db_text(name));
}

char *invitation_link(struct wallet *wallet, const struct key *invite)
{
    struct link link = circle_link(wallet);
    SCOPED(rows) rows =
        db_query(wallet->db, "SELECT token FROM invitations WHERE invite = ?1", db_key(invite));
    if (!rows_next(&rows))
        return NULL;
    link.has_invite = true;
    link.invite = (struct invite){0};
    rows_blob(&rows, 0, link.invite.bytes, INVITE_SIZE);
    return link_text(&link);
}

struct phrase invitation_name(struct wallet *wallet, const struct key *invite)
{
    SCOPED(rows) rows =
        db_query(wallet->db, "SELECT name FROM invitations WHERE invite = ?1", db_key(invite));
    return phrase_of(rows_next(&rows) ? rows_text(&rows, 0) : "");
}

struct phrase invitation_label(struct wallet *wallet, const struct key *invite)
{
    struct phrase name = invitation_name(wallet, invite);
    return phrase_format("%.8s%s%s", key_hex(invite).text, *name.text ? " " : "", name.text);
}

static int compare_heights(const void *first, const void *second)
{
    const struct heart_invitation *a = first;
    const struct heart_invitation *b = second;
    return a->height != b->height ? (a->height > b->height) - (a->height < b->height)
                                  : memcmp(&a->invite, &b->invite, KEY_SIZE);
}

struct heart_invitation *invitations_open(const struct heart *heart, size_t *count)
{
    size_t all;
    struct heart_invitation *invitations = heart_invitations(&heart->state, &all);
    int64_t now = max_int64(clock_now(), heart->at);
    *count = 0;
    for (size_t i = 0; i < all; i++)
        if (!invitation_fault(&invitations[i], heart->state.office, now))
            invitations[(*count)++] = invitations[i];
    array_sort(invitations, *count, sizeof *invitations, compare_heights);
    return invitations;
}

struct phrase invitation_line(struct wallet *wallet, const struct heart_invitation *invitation)
{
    struct currency currency = wallet_currency(wallet);
    return phrase_format(
        _("%s · limit %s · until %s"), invitation_label(wallet, &invitation->invite).text,
        phrase_money(invitation->limit, &currency).text, phrase_date(invitation->until).text);
}

bool invitation_from_typed(struct key *invite, struct wallet *wallet, const struct heart *heart,
                           const char *typed, struct error *error)
{
    if (link_is_meant(typed)) {
        struct link link;
        if (!link_parse(&link, typed, wallet->allow_local, error))
            return false;
        *invite = invite_key(&link.pin.id, &link.invite);
        return link.has_invite || refusal_check(REFUSAL_INVITATION_UNKNOWN, error);
    }
    size_t count;
    size_t fitting = 0;
    AUTO_FREE struct heart_invitation *open = invitations_open(heart, &count);
    for (size_t i = 0; i < count; i++) {
        if (is_start_of(typed, key_hex(&open[i].invite).text) ||
            (*typed && text_equal(typed, invitation_name(wallet, &open[i].invite).text))) {
            *invite = open[i].invite;
            fitting++;
        }
    }
    return fitting == 1 ||
           failf(error, ERROR_NOT_FOUND,
                 _("That fits no open invitation, or more than one. \"krog heart invitations\" "
                   "lists them."));
}
