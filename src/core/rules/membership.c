/* Joining by a steward's word, by an invitation or unasked, and leaving by one's own. */
#include "core/rules/trial.h"

enum refusal authorise_admission(const struct trial *trial, const struct act *act)
{
    const struct state *state = &trial->state;
    struct heart_invitation invitation;
    if (act->type == ACT_JOIN && !act->has_invite)
        return trial->office->params.open && !act->replaces ? REFUSAL_NONE : REFUSAL_NOT_ADMITTED;
    bool is_known = act->type != ACT_ADMIT && heart_invitation(&invitation, state, &act->invite);
    if (act->type == ACT_JOIN || act->type == ACT_WITHDRAW) {
        if (!is_known)
            return REFUSAL_INVITATION_UNKNOWN;
        enum refusal refusal = invitation_fault(&invitation, trial->office, trial->at);
        if (!refusal && act->type == ACT_JOIN && act->opening.minor != invitation.opening.minor)
            return REFUSAL_WRONG_OPENING;
        return refusal;
    }
    if (is_known)
        return REFUSAL_KEY_USED;
    if (act->type == ACT_INVITE &&
        (act->until < trial->at || act->until > act->created_at + INVITATION_LIFE_MAX_S))
        return REFUSAL_OUT_OF_BOUNDS;
    return act->amount.minor > heart_budget_left(state, &act->author, trial->at).minor
               ? REFUSAL_OVER_BUDGET
               : REFUSAL_NONE;
}

/* The operator's invitation counts unless the ledger shows that it is spent. */
static enum refusal operator_invitation_fault(const struct trial *trial, const struct act *act,
                                              const struct heart_invitation *invitation)
{
    if (!invitation || (act->has_invite && !key_equal(&act->invite, &invitation->invite)))
        return REFUSAL_INVITATION_UNKNOWN;
    struct heart_invitation booked;
    if (heart_invitation(&booked, &trial->state, &invitation->invite) &&
        (booked.is_used || booked.is_withdrawn))
        invitation = &booked;
    enum refusal refusal = invitation_fault(invitation, trial->office, trial->at);
    return !refusal && act->opening.minor != invitation->opening.minor ? REFUSAL_WRONG_OPENING
                                                                       : refusal;
}

/* Sets the limit and the invitation that a join is booked with. */
static enum refusal find_terms(const struct trial *trial, const struct act *act,
                               const struct operator_terms *terms, struct entry *join)
{
    bool is_governed = office_is_governed(trial->office);
    struct heart_invitation listed;
    const struct heart_invitation *invitation = NULL;
    if (is_governed && act->has_invite && heart_invitation(&listed, &trial->state, &act->invite))
        invitation = &listed;
    if (!is_governed && (act->has_invite || (terms && terms->invitation))) {
        invitation = terms ? terms->invitation : NULL;
        enum refusal refusal = operator_invitation_fault(trial, act, invitation);
        if (refusal)
            return refusal;
    }
    if (invitation) {
        join->has_invite = true;
        join->invite = invitation->invite;
        join->limit = invitation->limit;
        return REFUSAL_NONE;
    }
    if (trial_member(trial, &act->author))
        return REFUSAL_IS_MEMBER;

    /* Even an open circle lets a former member back only by someone's word. */
    struct account account = account_of_key(&act->author);
    if (trial_line(trial, &account) || act->replaces || !(is_governed || (terms && terms->open)))
        return REFUSAL_NOT_ADMITTED;
    join->limit = is_governed ? (struct amount){0} : terms->open_limit;
    return REFUSAL_NONE;
}

enum refusal plan_admission(const struct trial *trial, const struct entry *wish,
                            const struct operator_terms *terms, struct step *step)
{
    const struct act *act = wish->act;
    bool is_governed = office_is_governed(trial->office);
    struct entry join = {ENTRY_JOIN, .key = act->type == ACT_ADMIT ? act->member : act->author,
                         .limit = act->amount, .act = is_governed ? act : NULL,
                         .act_event = is_governed ? wish->act_event : NULL};
    enum refusal refusal = act->type == ACT_JOIN ? find_terms(trial, act, terms, &join) : 0;
    if (refusal)
        return refusal;
    if (state_tenure(&trial->state, &join.key).is_retired)
        return REFUSAL_KEY_USED;

    /* Someone who is a member already still gets the balance that an invitation holds. */
    const struct line *member = trial_member(trial, &join.key);
    if (member && is_governed && act->opening.minor == 0)
        return REFUSAL_IS_MEMBER;
    if (member) {
        join.type = ENTRY_LIMIT;
        join.limit.minor = max_int64(join.limit.minor, member->limit.minor);
    }
    step_add(step, join);
    if (act->opening.minor != 0)
        step_add(step, (struct entry){ENTRY_OPENING, .key = join.key, .act = act,
                                      .act_event = wish->act_event});
    return REFUSAL_NONE;
}

enum refusal plan_resignation(const struct trial *trial, const struct entry *wish,
                              struct step *step)
{
    const struct key *key = &wish->act->author;
    const struct line *member = trial_member(trial, key);
    struct tenure tenure = state_tenure(&trial->state, key);
    if (!member)
        return REFUSAL_NOT_MEMBER;
    if (member->balance.minor < 0)
        return REFUSAL_HAS_DEBT;
    if (member->balance.minor != wish->act->amount.minor)
        return REFUSAL_WRONG_CREDIT;
    if (tenure.open_legs > 0)
        return REFUSAL_OPEN_LEG;

    struct project_lists lists = state_project_lists(&trial->state, key);
    struct service service = {tenure.since_at, lists.published.count, lists.took_part.count};
    step_add(step, (struct entry){ENTRY_RESIGN, .key = *key, .act = wish->act,
                                  .act_event = wish->act_event});
    step_add(step, (struct entry){ENTRY_REFERENCE, .key = *key, .service = service});
    step_add(step, (struct entry){ENTRY_LEAVE, .key = *key});
    return REFUSAL_NONE;
}

void enter_admission(struct trial *trial, const struct act *act)
{
    struct heart_invitation invitation;
    if (act->type == ACT_ADMIT || act->type == ACT_INVITE)
        heart_add_to_window(&trial->state, &act->author, act->amount, trial->at);
    if (act->type == ACT_INVITE)
        invitation =
            (struct heart_invitation){act->invite, .limit = act->amount, .until = act->until,
                                      .has_steward = true, .steward = act->author};
    else if (act->type == ACT_WITHDRAW &&
             heart_invitation(&invitation, &trial->state, &act->invite))
        invitation.is_withdrawn = true;
    else
        return;
    invitation.height = trial->height;
    heart_set_invitation(&trial->state, invitation);
}

static void enter_invitation(struct trial *trial, const struct entry *entry)
{
    struct heart_invitation invitation;
    if (!heart_invitation(&invitation, &trial->state, &entry->invite) ||
        entry->type == ENTRY_INVITATION)
        invitation = (struct heart_invitation){entry->invite, .limit = entry->limit,
                                               .opening = entry->opening, .until = entry->until};
    invitation.is_withdrawn = entry->type == ENTRY_WITHDRAW;
    invitation.is_used = entry_sets_line(entry->type);
    if (invitation.is_used)
        invitation.member = entry->key;
    invitation.height = trial->height;
    heart_set_invitation(&trial->state, invitation);
}

void enter_membership(struct trial *trial, const struct entry *entry)
{
    struct state *state = &trial->state;
    if (entry->has_invite)
        enter_invitation(trial, entry);
    if (entry->type != ENTRY_JOIN && entry->type != ENTRY_REFERENCE && entry->type != ENTRY_REKEY)
        return;
    struct tenure tenure = state_tenure(state, &entry->key);
    if (entry->type == ENTRY_JOIN) {
        tenure.join_height = tenure.since_height = trial->height;
        tenure.join_at = tenure.since_at = trial->at;
    } else if (entry->type == ENTRY_REFERENCE) {
        tenure.reference_height = trial->height;
    } else {
        struct tenure old = tenure;
        tenure = state_tenure(state, &entry->successor);
        tenure.since_height = old.since_height;
        tenure.since_at = old.since_at;
        struct project_lists lists = state_project_lists(state, &entry->key);
        state_set_project_lists(state, &entry->successor, &lists);
    }
    state_set_tenure(state, tenure);
}
