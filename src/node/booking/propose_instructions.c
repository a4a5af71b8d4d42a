/* What the operator decides, of which the last is to appoint a Heart. Each can be repeated. */
#include "node/booking/propose.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/mirror.h"
#include "formats/amount_typed.h"
#include "node/members/clearing.h"
#include "node/members/register.h"
#include "node/sync/roster.h"

#include <string.h>

#define decline(errand, ...) \
    (error_setf(&(errand)->answer.error, ERROR_DECLINED, __VA_ARGS__), (enum ruling)RULING_ANSWERED)

static enum ruling refuse_stranger(struct errand *errand, const struct key *key)
{
    error_setf(&errand->answer.error, ERROR_NOT_MEMBER,
               _("%s isn't a member. See \"krog-node members\"."), key_fingerprint(key).text);
    return RULING_ANSWERED;
}

enum ruling propose_admission(struct docket *docket, struct errand *errand)
{
    const struct line *member = trial_member(docket->trial, &errand->key);
    if (!member && errand->type == ERRAND_LIMIT)
        return refuse_stranger(errand, &errand->key);
    if (member && !errand->has_limit)
        return answer_booked(errand,
                             state_tenure(trial_state(docket->trial), &errand->key).join_height);
    if (member && member->limit.minor == errand->limit.minor)
        return answer_booked(errand, member->height);

    const struct policy *policy = docket_policy(docket);
    if (!policy)
        return answer_refused(errand, ERROR_BUSY);
    struct entry entry = {member ? ENTRY_LIMIT : ENTRY_JOIN, .key = errand->key,
                          .limit = errand->has_limit ? errand->limit : policy->limit};
    return answer_ruled(docket, errand, rules_book(docket->trial, &entry, NULL));
}

enum ruling propose_leave(struct docket *docket, struct errand *errand)
{
    struct account account = account_of_key(&errand->key);
    const struct line *line = trial_line(docket->trial, &account);
    if (!line)
        return refuse_stranger(errand, &errand->key);
    if (line->left)
        return answer_booked(errand, line->height);

    struct entry entry = {ENTRY_LEAVE, .key = errand->key};
    enum refusal refusal = rules_try(docket->trial, &entry, NULL);
    if (refusal == REFUSAL_HAS_BALANCE)
        return decline(errand,
                       _("A member leaves only at balance 0, and this one has %s %s. Have them "
                         "settle it first."),
                       amount_decimal(line->balance).text, docket->office->currency.code);
    if (clearing_is_unsettled(docket->db, &errand->key))
        return decline(
            errand, _("This member's old balance hasn't been settled. See \"krog-node status\"."));
    if (refusal)
        return decline(errand, "%s", refusal_text(refusal));
    return answer_ruled(docket, errand, rules_book(docket->trial, &entry, NULL));
}

/* False if the rest must wait for the next block. Those that fit stay booked. */
static bool book_withdrawals(struct docket *docket)
{
    size_t count;
    AUTO_FREE struct key *keys = invitations_to_withdraw(docket->db, &count);
    for (size_t i = 0; i < count; i++) {
        struct entry entry = {ENTRY_WITHDRAW, .has_invite = true, .invite = keys[i]};
        if (rules_book(docket->trial, &entry, NULL) == REFUSAL_NEXT_BLOCK)
            return false;
    }
    return true;
}

enum ruling propose_withdrawals(struct docket *docket, struct errand *errand)
{
    if (!book_withdrawals(docket))
        return RULING_NEXT_BLOCK;
    enum ruling ruling =
        answer_booked(errand, docket->height - (trial_entry_count(docket->trial) == 0));
    if (errand->type == ERRAND_REGISTER) {
        errand->answer.track = TRACK_NOTICES;
        errand->answer.position =
            register_write(docket->db, docket->keyset, &docket->office->pin.id, docket->at);
    }
    return ruling;
}

/* Whatever follows is judged by the office that this block leaves. */
static enum ruling book_roles(struct docket *docket, struct errand *errand,
                              const struct office *next)
{
    docket->is_full = true;
    return answer_ruled(
        docket, errand,
        rules_book(docket->trial, &(struct entry){ENTRY_ROLES, .office = next}, NULL));
}

enum ruling propose_roles(struct docket *docket, struct errand *errand)
{
    struct roster_change change = {errand->type, &errand->url, errand->relay_operator};
    if (roster_has_change(docket->office, &change))
        return answer_booked(errand, docket->office->height);
    OWNED(office) *next =
        roster_changed(docket->office, &change, docket->height, &errand->answer.error);
    return next ? book_roles(docket, errand, next) : RULING_ANSWERED;
}

/* Nobody could put these right afterwards, since the Heart grants no opening balances. */
static bool check_old_balances(const struct docket *docket, const struct invitation *invitations,
                               size_t count, struct error *error)
{
    for (const struct invitation *each = invitations; each < invitations + count; each++) {
        enum invitation_state state = invitation_state(each, docket->at);
        if (state == INVITATION_USED && clearing_is_unsettled(docket->db, &each->member))
            return failf(error, ERROR_DECLINED,
                         _("The old balance of %s hasn't been settled: see \"krog-node status\". "
                           "Wait for that, or write it off with --force."),
                         each->name);
        if (state == INVITATION_EXPIRED && each->remaining.minor != 0)
            return failf(error, ERROR_DECLINED,
                         _("The invitation of %s has expired with an old balance. Renew it with "
                           "\"krog-node correct\", or write it off with --force."),
                         each->name);
    }
    return true;
}

/* An entry that is booked already is passed over, so that this can go on in the next block. */
static bool carry_over(struct docket *docket, struct entry entry)
{
    return rules_book(docket->trial, &entry, NULL) != REFUSAL_NEXT_BLOCK;
}

static bool carry_partners_over(struct docket *docket, const struct policy *policy)
{
    size_t count;
    AUTO_FREE struct partnership *listed = heart_partners(trial_state(docket->trial), &count);
    bool fits = true;
    for (size_t i = 0; fits && i < count; i++) {
        listed[i].link.hint_count = 0;
        if (!policy_partner(policy, &listed[i].link.pin.id))
            fits = carry_over(docket, (struct entry){ENTRY_PARTNER, .partner = &listed[i].link});
    }
    for (size_t i = 0; fits && i < policy->partner_count; i++)
        fits =
            carry_over(docket, (struct entry){ENTRY_PARTNER, .partner = &policy->partners[i].link,
                                              .limit = policy->partners[i].limit});
    return fits;
}

static bool carry_invitations_over(struct docket *docket, const struct invitation *invitations,
                                   size_t count, struct amount usual_limit)
{
    for (const struct invitation *each = invitations; each < invitations + count; each++) {
        struct entry entry = {
            ENTRY_INVITATION,           .has_invite = true,
            .invite = each->key,        .limit = each->has_limit ? each->limit : usual_limit,
            .opening = each->remaining, .until = each->expires};
        if (invitation_state(each, docket->at) == INVITATION_OPEN && !carry_over(docket, entry))
            return false;
    }
    return book_withdrawals(docket);
}

enum ruling propose_heart(struct docket *docket, struct errand *errand)
{
    const struct appointment *appointment = errand->appointment;
    const struct stewards *stewards = &appointment->stewards;
    const struct key *clearing = signer_key(docket->keyset->clearing);
    const struct stewards *serving = &docket->office->stewards;
    if (office_is_governed(docket->office))
        return serving->required == stewards->required && serving->count == stewards->count &&
                       memcmp(serving->keys, stewards->keys, serving->count * KEY_SIZE) == 0
                   ? answer_booked(errand, docket->office->height)
                   : decline(errand, _("The circle has a Heart already. To change it, use \"krog "
                                       "heart propose stewards\"."));
    for (size_t i = 0; i < stewards->count; i++)
        if (!trial_member(docket->trial, &stewards->keys[i]) ||
            key_equal(&stewards->keys[i], clearing))
            return refuse_stranger(errand, &stewards->keys[i]);
    const struct policy *policy = docket_policy(docket);
    if (!policy)
        return answer_refused(errand, ERROR_BUSY);

    struct roster roster = mirror_roster(docket->office);
    roster.stewards = *stewards;
    roster.params = params_governed(roster.params, policy->limit, policy->open);
    roster.params.change_notice_s = appointment->notice_s;
    struct error *error = &errand->answer.error;
    OWNED(office) *next = mirror_amend(docket->office, &roster, docket->height, error);
    size_t count;
    AUTO_FREE struct invitation *invitations = invitations_recall(docket->db, &count);
    if (!next ||
        !(appointment->writes_off || check_old_balances(docket, invitations, count, error)))
        return RULING_ANSWERED;

    if (!carry_partners_over(docket, policy) ||
        !carry_invitations_over(docket, invitations, count, policy->limit) ||
        !carry_over(docket, (struct entry){ENTRY_CLEARING, .key = *clearing}))
        return RULING_NEXT_BLOCK;
    return book_roles(docket, errand, next);
}
