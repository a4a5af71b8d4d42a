#include "wallet/people/membership.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/act.h"
#include "core/wire/reference.h"
#include "keys/derived.h"
#include "reader/ask/call.h"
#include "reader/prove/blocks.h"
#include "reader/prove/relays.h"
#include "wallet/home/dating.h"

bool membership_prove(struct wallet *wallet, struct patience patience, enum membership *membership,
                      struct error *error)
{
    if (!wallet->net)
        return fail(error, ERROR_OFFLINE);
    struct balance balance = wallet_balance(wallet, patience);
    if (!balance_is_present(&balance))
        return fail_as(error, &balance.why);
    *membership = balance_is_members(&balance) ? MEMBERSHIP_PROVEN : MEMBERSHIP_NONE;
    return true;
}

bool membership_was_denied(struct wallet *wallet)
{
    struct reader *reader = wallet_reader(wallet, NULL);
    if (!reader)
        return false;
    struct balance balance = balance_recall(reader, &wallet->key);
    return balance.checked_at > 0 && !balance_is_members(&balance);
}

static char *invitation_text(const struct wallet *wallet)
{
    SCOPED(buf) text = {0};
    buf_add_hex(&text, wallet->link.invite.bytes, INVITE_SIZE);
    return buf_take(&text);
}

static bool has_unused_invitation(struct wallet *wallet)
{
    AUTO_FREE char *used = wallet_setting(wallet, "used_invite");
    AUTO_FREE char *invitation = invitation_text(wallet);
    return wallet->link.has_invite && !text_equal(used, invitation);
}

bool membership_needs_act(struct wallet *wallet, enum membership membership)
{
    return membership != MEMBERSHIP_PROVEN || (wallet->can_sign && has_unused_invitation(wallet));
}

/* The node's last word on the link's invitation is a setting: its state, or its opening balance. */
static char *word_name(const struct wallet *wallet)
{
    AUTO_FREE char *invitation = invitation_text(wallet);
    return xasprintf("invite %s", invitation);
}

static char *last_word(struct wallet *wallet)
{
    AUTO_FREE char *name = word_name(wallet);
    return wallet->link.has_invite ? wallet_setting(wallet, name) : NULL;
}

static bool keep_word(struct wallet *wallet, const struct api_answer *answer, struct error *error)
{
    AUTO_FREE char *name = word_name(wallet);
    AUTO_FREE char *invitation = invitation_text(wallet);
    if (!wallet->link.has_invite || answer->type == ANSWER_NONE || answer->type == ANSWER_REFUSAL)
        return true;
    if (answer->type == ANSWER_OPENING)
        wallet_set_setting(wallet, name, amount_wire(answer->opening).text);
    else
        wallet_set_setting(wallet, name, invitation_state_name(answer->invitation));
    if (answer->type == ANSWER_BOOKED && answer->invitation != INVITATION_UNKNOWN)
        wallet_set_setting(wallet, "used_invite", invitation);
    return db_check(wallet->db, error);
}

enum invitation_state membership_invitation(struct wallet *wallet)
{
    AUTO_FREE char *word = last_word(wallet);
    return invitation_state_from_name(word);
}

const char *membership_invitation_advice(enum invitation_state state)
{
    switch (state) {
    case INVITATION_USED:
        return _("Your invitation has been used by another key. If that wasn't you, tell whoever "
                 "invited you at once.");
    case INVITATION_WITHDRAWN:
        return _("Your invitation was withdrawn. Ask for a new link.");
    case INVITATION_EXPIRED:
        return _("Your invitation has expired. Ask for a new link.");
    case INVITATION_UNKNOWN:
        return _("The circle doesn't know your invitation. Check the link, or ask for a new one.");
    case INVITATION_OPEN:
        break;
    }
    return NULL;
}

struct amount membership_opening(struct wallet *wallet)
{
    if (membership_replaced(wallet, &(struct key){0}) || !has_unused_invitation(wallet) ||
        membership_invitation(wallet) != INVITATION_OPEN)
        return (struct amount){0};
    AUTO_FREE char *word = last_word(wallet);
    struct amount named;
    return balance_from_wire(&named, word) ? named : wallet->link.invite.opening;
}

struct phrase membership_opening_phrase(struct amount opening, const struct currency *currency)
{
    return phrase_format(opening.minor < 0
                             ? _("This invitation brings a debt of %s from the old books. Joining "
                                 "signs for it.")
                             : _("This invitation brings a credit of %s from the old books."),
                         phrase_money((struct amount){llabs(opening.minor)}, currency).text);
}

static const char replaced_setting[] = "replacing";
static const char reference_setting[] = "reference"; /* a height, a space and a link */

bool membership_set_replaced(struct wallet *wallet, const struct key *lost,
                             struct patience patience, struct error *error)
{
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader)
        return false;
    if (lost) {
        struct balance balance = balance_prove(reader, lost, patience);
        if (!balance_is_present(&balance))
            return fail_as(error, &balance.why);
        if (!office_is_governed(reader_office(reader)))
            return refusal_check(REFUSAL_NOT_GOVERNED, error);
        if (!balance_is_members(&balance))
            return refusal_check(REFUSAL_NOT_MEMBER, error);
        struct balance own = wallet_balance(wallet, patience);
        if (own.has_line)
            return refusal_check(REFUSAL_KEY_USED, error);
    }
    wallet_set_setting(wallet, replaced_setting, lost ? key_hex(lost).text : "");
    return db_check(wallet->db, error);
}

bool membership_replaced(struct wallet *wallet, struct key *lost)
{
    AUTO_FREE char *text = wallet_setting(wallet, replaced_setting);
    return key_from_hex(lost, text);
}

static char *prove_reference(struct wallet *wallet, const char *typed, struct patience patience,
                             struct error *error)
{
    struct link link;
    struct reader *reader = link_parse(&link, typed, wallet->allow_local, error)
                                ? wallet_reader_for(wallet, &link, error)
                                : NULL;
    if (!reader)
        return NULL;
    struct balance there = balance_prove(reader, &wallet->key, patience);
    if (!balance_is_present(&there)) {
        error_setf(error, there.why.code, "%s", there.why.message);
        return NULL;
    }
    if (there.has_line && !blocks_fetch(reader, &there.line.height, 1, patience, error))
        return NULL;
    OWNED(block) *block = there.has_line ? reader_block(reader, there.line.height) : NULL;
    if (!block || !block_reference(block, &wallet->key)) {
        error_setf(error, ERROR_NOT_FOUND,
                   _("That circle has no reference for this key. It gives one to a member who "
                     "leaves, and you must join here with the key that you had there."));
        return NULL;
    }
    link = link_of_office(reader_office(reader), ACT_HINTS_MAX);
    AUTO_FREE char *text = link_text(&link);
    return xasprintf("%lld %s", (long long)there.line.height, text);
}

bool membership_set_reference(struct wallet *wallet, const char *typed, struct patience patience,
                              struct error *error)
{
    AUTO_FREE char *reference =
        typed ? prove_reference(wallet, typed, patience, error) : xstrdup("");
    if (!reference)
        return false;
    wallet_set_setting(wallet, reference_setting, reference);
    return db_check(wallet->db, error);
}

struct event *membership_act(struct wallet *wallet, struct amount opening, int64_t now)
{
    struct act join = {
        .type = ACT_JOIN, .circle = wallet->link.pin.id, .author = wallet->key, .created_at = now};
    join.replaces = membership_replaced(wallet, &join.member);
    if (join.replaces)
        return act_to_event(&join);
    AUTO_FREE char *reference = wallet_setting(wallet, reference_setting);
    char *link = reference;
    if (!text_to_int(strsep(&link, " "), INT64_MAX, &join.reference) || !link ||
        !link_parse(&join.link, link, wallet->allow_local, NULL))
        join.reference = 0;
    if (wallet->link.has_invite) {
        OWNED(signer) *invitation = signer_of_invite(&join.circle, &wallet->link.invite);
        join.has_invite = true;
        join.invite = *signer_key(invitation);
        join.opening = opening;
        struct digest message = act_invite_message(&join);
        join.proof = signer_sign(invitation, &message);
    }
    return act_to_event(&join);
}

/* Whatever the node said, only the ledger makes a member. `why` is its story for being none. */
static bool prove_joined(struct wallet *wallet, const struct error *why, struct patience patience,
                         enum membership *membership, struct error *error)
{
    if (!membership_prove(wallet, patience, membership, error))
        return false;
    return *membership == MEMBERSHIP_PROVEN || fail_as(error, why);
}

bool membership_send(struct wallet *wallet, const struct event *act, struct patience patience,
                     enum membership *membership, struct error *error)
{
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader || !circle_office(reader, patience, error))
        return false;
    /* Only a carried file of version 1 holds an act that the invitation hasn't signed. */
    struct api_request request = {
        .call = API_ACT,
        .event = act,
        .has_invite = wallet->link.has_invite && !tags_one(event_tags(act), "invite") &&
                      !tags_one(event_tags(act), "replacing"),
        .invite = wallet->link.invite,
    };
    SCOPED(api_answer) answer = {0};
    struct error why = {0};
    if (!call_node(reader, &request, patience_within(patience, STEP_MS), &answer, &why)) {
        if (office_is_governed(reader_office(reader)) &&
            relays_publish(reader, act, patience_share(patience, STEP_MS), NULL, NULL))
            error_setf(&why, why.code, _("%s Your request waits on the relays, with the code %s."),
                       why.message, act_waiting_code(&wallet->link.pin.id, &wallet->key).text);
        return prove_joined(wallet, &why, patience, membership, error);
    }
    if (!keep_word(wallet, &answer, error))
        return false;
    if (answer.type == ANSWER_OPENING)
        return failf(error, ERROR_DECLINED,
                     _("The circle says that your opening balance is %s, so nothing was booked. "
                       "Join again if that is right."),
                     phrase_money(answer.opening, &reader_office(reader)->currency).text);
    if (answer.type == ANSWER_WAITING) {
        *membership = MEMBERSHIP_WAITING;
        return true;
    }
    if (answer.type == ANSWER_REFUSAL)
        error_set(&why, answer.refusal);
    else if (answer.type != ANSWER_BOOKED ||
             blocks_await_final(reader, answer.height, patience_within(patience, STEP_MS), &why))
        error_set(&why, ERROR_BAD_ANSWER);
    return prove_joined(wallet, &why, patience, membership, error);
}

static bool sign_and_send(struct wallet *wallet, const struct signer *signer, struct amount opening,
                          struct patience patience, enum membership *membership,
                          struct error *error)
{
    struct reader *reader = wallet_reader(wallet, error);
    struct dating dating;
    if (!reader || !circle_office(reader, patience, error) ||
        !dating_learn(&dating, reader, &wallet->key, patience, error))
        return false;
    OWNED(event) *act = membership_act(wallet, opening, dating_now(dating));
    signer_sign_event(signer, act);
    return membership_send(wallet, act, patience, membership, error);
}

bool membership_ask(struct wallet *wallet, const struct signer *signer, struct amount opening,
                    struct patience patience, enum membership *membership, struct error *error)
{
    if (!wallet_is_ready(wallet, error))
        return false;
    if (sign_and_send(wallet, signer, opening, patience, membership, error))
        return true;
    struct amount named = membership_opening(wallet);
    return error->code == ERROR_DECLINED && named.minor > opening.minor &&
           sign_and_send(wallet, signer, named, patience, membership, error);
}
