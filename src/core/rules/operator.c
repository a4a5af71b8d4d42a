/* What an operator may book on their own word, until they appoint a Heart. */
#include "core/rules/trial.h"

#include "base/text.h"

static enum refusal spent_fault(const struct heart_invitation *invitation)
{
    if (invitation->is_used)
        return REFUSAL_INVITATION_USED;
    return invitation->is_withdrawn ? REFUSAL_INVITATION_WITHDRAWN : REFUSAL_NONE;
}

static enum refusal invitation_change_fault(const struct trial *trial, const struct entry *wish)
{
    struct heart_invitation listed;
    if (!wish->has_invite || !heart_invitation(&listed, &trial->state, &wish->invite))
        return REFUSAL_NONE;
    bool is_same = wish->type == ENTRY_INVITATION && listed.limit.minor == wish->limit.minor &&
                   listed.opening.minor == wish->opening.minor && listed.until == wish->until;
    enum refusal refusal = spent_fault(&listed);
    return !refusal && is_same ? REFUSAL_REPEAT : refusal;
}

/* The wish's act, if it has one, is the join that signs an opening balance. */
static enum refusal plan_terms(const struct trial *trial, const struct entry *wish,
                               struct step *step)
{
    bool is_member = trial_member(trial, &wish->key) != NULL;
    if (is_member != (wish->type == ENTRY_LIMIT))
        return is_member ? REFUSAL_IS_MEMBER : REFUSAL_NOT_MEMBER;
    step_add(step, (struct entry){wish->type, .key = wish->key, .limit = wish->limit,
                                  .has_invite = wish->has_invite, .invite = wish->invite});
    const struct act *act = wish->act;
    if (!act || act->opening.minor == 0)
        return REFUSAL_NONE;
    if (!wish->has_invite || !key_equal(&act->invite, &wish->invite) ||
        !key_equal(&act->author, &wish->key) || !digest_equal(&act->circle, &trial->office->pin.id))
        return REFUSAL_WRONG_OPENING;
    step_add(step, (struct entry){ENTRY_OPENING, .key = wish->key, .act = act,
                                  .act_event = wish->act_event});
    return REFUSAL_NONE;
}

/* A clearing member's balance goes to `origin`, which holds the opening balances from then on. */
static enum refusal plan_leaving(const struct trial *trial, const struct entry *wish,
                                 struct step *step)
{
    const struct line *member = trial_member(trial, &wish->key);
    if (!member)
        return REFUSAL_NOT_MEMBER;
    if (wish->type == ENTRY_LEAVE && member->balance.minor != 0)
        return REFUSAL_HAS_BALANCE;
    if (state_tenure(&trial->state, &wish->key).open_legs > 0)
        return REFUSAL_OPEN_LEG;
    if (wish->type == ENTRY_CLEARING) {
        step_add(step, (struct entry){ENTRY_CLEARING, .key = wish->key});
        step_move(step, member->account, ACCOUNT_ORIGIN, member->balance);
    }
    step_add(step, (struct entry){ENTRY_LEAVE, .key = wish->key});
    return REFUSAL_NONE;
}

static enum refusal office_fault(const struct trial *trial, const struct entry *wish)
{
    const struct office *next = wish->office;
    if (next->height != trial->height || (wish->type == ENTRY_GENESIS) != (trial->height == 1) ||
        !office_may_succeed(next, trial->office) ||
        stewards_have(&next->stewards, &next->circle_key))
        return REFUSAL_BAD_OFFICE;
    for (size_t i = 0; i < next->stewards.count; i++)
        if (!trial_member(trial, &next->stewards.keys[i]))
            return REFUSAL_NOT_MEMBER;
    return REFUSAL_NONE;
}

static enum refusal partner_change_fault(const struct trial *trial, const struct entry *wish)
{
    const struct link *link = wish->partner;
    if (digest_equal(&link->pin.id, &trial->office->pin.id))
        return REFUSAL_WRONG_CIRCLE;
    if (link->hint_count > 0 && link->hint_count < ACT_HINTS_MIN)
        return REFUSAL_MALFORMED;
    struct partnership listed;
    if (!heart_partner(&listed, &trial->state, &link->pin.id))
        return link->hint_count > 0 ? REFUSAL_NONE : REFUSAL_REPEAT;
    bool is_same = pin_equal(&listed.link.pin, &link->pin) &&
                   listed.limit.minor == wish->limit.minor &&
                   listed.link.hint_count == min_size(link->hint_count, ACT_HINTS_MAX);
    for (size_t i = 0; is_same && i < listed.link.hint_count; i++)
        is_same = text_equal(listed.link.hints[i].text, link->hints[i].text);
    return is_same ? REFUSAL_REPEAT : REFUSAL_NONE;
}

enum refusal plan_instruction(const struct trial *trial, const struct entry *wish,
                              struct step *step)
{
    struct entry entry = *wish;
    entry.has_invite |= wish->type == ENTRY_WITHDRAW || wish->type == ENTRY_INVITATION;
    enum refusal refusal = invitation_change_fault(trial, &entry);
    switch (wish->type) {
    case ENTRY_JOIN:
    case ENTRY_LIMIT:
        return refusal ? refusal : plan_terms(trial, wish, step);
    case ENTRY_LEAVE:
    case ENTRY_CLEARING:
        return plan_leaving(trial, wish, step);
    case ENTRY_GENESIS:
    case ENTRY_ROLES:
        refusal = office_fault(trial, wish);
        break;
    case ENTRY_PARTNER:
        refusal = partner_change_fault(trial, wish);
        break;
    case ENTRY_WITHDRAW:
    case ENTRY_INVITATION:
        break;
    default:
        return REFUSAL_NOT_GOVERNED;
    }
    step_add(step, entry);
    return refusal;
}
