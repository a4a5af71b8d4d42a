#include "wallet/people/membership.h"

#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/act.h"
#include "keys/signer.h"
#include "reader/ask/call.h"
#include "reader/prove/blocks.h"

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

struct event *membership_act(const struct wallet *wallet, int64_t now)
{
    return act_join(&wallet->link.pin.id, &wallet->key, now);
}

static char *invitation_text(const struct wallet *wallet)
{
    SCOPED(buf) text = {0};
    buf_add_hex(&text, wallet->link.invite.bytes, INVITE_SIZE);
    return buf_take(&text);
}

bool membership_needs_act(struct wallet *wallet, enum membership membership)
{
    AUTO_FREE char *used = wallet_setting(wallet, "used_invite");
    AUTO_FREE char *invitation = invitation_text(wallet);
    bool has_unused_invitation = wallet->link.has_invite && !text_equal(used, invitation);
    return membership != MEMBERSHIP_PROVEN || (wallet->can_sign && has_unused_invitation);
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

bool membership_ask(struct wallet *wallet, const struct signer *signer, struct patience patience,
                    enum membership *membership, struct error *error)
{
    if (!wallet_is_ready(wallet, error))
        return false;
    OWNED(event) *act = membership_act(wallet, clock_now());
    signer_sign_event(signer, act);
    return membership_send(wallet, act, patience, membership, error);
}
