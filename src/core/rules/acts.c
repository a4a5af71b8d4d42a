/* What holds for every act: its circle, its time, who may sign it, and that it is booked once. */
#include "core/rules/trial.h"

#include "base/memory.h"

enum subject {
    ADMISSION,
    RESIGNATION,
    SPENDING,
    VOTING
};

static enum subject subject_of(enum act_type type)
{
    switch (type) {
    case ACT_JOIN:
    case ACT_ADMIT:
    case ACT_INVITE:
    case ACT_WITHDRAW:
        return ADMISSION;
    case ACT_LEAVE:
        return RESIGNATION;
    case ACT_PROJECT_PAY:
    case ACT_PROJECT_CLOSE:
        return SPENDING;
    default:
        return VOTING;
    }
}

static bool needs_steward(enum act_type type)
{
    return type >= ACT_ADMIT && type != ACT_PROJECT;
}

static enum refusal time_fault(const struct trial *trial, const struct act *act)
{

    if (trial->at > act->created_at + act_lifetime(trial->office) ||
        (act->expires > 0 && trial->at > act->expires))
        return REFUSAL_EXPIRED;
    return trial->at < act->created_at - NOTE_EARLY_S ? REFUSAL_EARLY : REFUSAL_NONE;
}

enum refusal authorise_act(const struct trial *trial, const struct act *act)
{
    const struct state *state = &trial->state;
    bool is_governed = office_is_governed(trial->office);
    if (!digest_equal(&act->circle, &trial->office->pin.id))
        return REFUSAL_WRONG_CIRCLE;
    if (state_act_height(state, &act->id) > 0)
        return REFUSAL_REPEAT;
    if (!is_governed && act->type != ACT_LEAVE)
        return act->type == ACT_JOIN ? REFUSAL_NONE : REFUSAL_NOT_GOVERNED;
    if (act->type == ACT_PROJECT_PAY &&
        heart_project_payment(state, &act->subject, &act->salt).height > 0)
        return REFUSAL_DUPLICATE;
    enum refusal refusal = time_fault(trial, act);
    if (refusal)
        return refusal;

    bool is_steward = stewards_have(&trial->office->stewards, &act->author);
    if (needs_steward(act->type) && !is_steward)
        return REFUSAL_NOT_STEWARD;
    if (needs_steward(act->type) && act->created_at < heart_last_act(state, &act->author))
        return REFUSAL_OUT_OF_ORDER;
    switch (subject_of(act->type)) {
    case ADMISSION:
        return authorise_admission(trial, act);
    case RESIGNATION:
        return is_steward ? REFUSAL_IS_STEWARD : REFUSAL_NONE;
    case SPENDING:
        return authorise_spending(trial, act);
    default:
        return authorise_voting(trial, act);
    }
}

/* Anyone can make keys with limit 0 in an open circle, so those get only half the room. */
static bool crowds_out_members(const struct trial *trial, const struct act *act)
{
    if (act->type != ACT_PROJECT || trial_member(trial, &act->author)->limit.minor > 0 ||
        stewards_have(&trial->office->stewards, &act->author))
        return false;
    size_t count;
    AUTO_FREE struct agendum *agenda = heart_agenda(&trial->state, &count);
    size_t projects = 0;
    for (size_t i = 0; i < count; i++)
        projects += agenda[i].type == ACT_PROJECT;
    return projects >= PROJECTS_PROPOSED_MAX / 2;
}

enum refusal plan_act(const struct trial *trial, const struct entry *wish,
                      const struct operator_terms *terms, struct step *step)
{
    const struct act *act = wish->act;
    enum refusal refusal = authorise_act(trial, act);
    if (refusal == REFUSAL_NOT_ADMITTED && trial_member(trial, &act->author))
        return REFUSAL_IS_MEMBER;
    if (refusal)
        return refusal;
    if (act->type == ACT_JOIN || act->type == ACT_ADMIT)
        return plan_admission(trial, wish, terms, step);
    if (!trial_member(trial, &act->author))
        return REFUSAL_NOT_MEMBER;
    if (crowds_out_members(trial, act))
        return REFUSAL_TOO_MANY;
    if (act->type == ACT_LEAVE)
        return plan_resignation(trial, wish, step);
    if (subject_of(act->type) == SPENDING)
        return plan_spending(trial, wish, step);
    step_add(step, (struct entry){ENTRY_ACT, .act = act, .act_event = wish->act_event});

    /* The reserve may have grown by the time that the votes are in. */
    refusal = motion_account_fault(trial, act);
    return refusal == REFUSAL_RESERVE_SHORT ? REFUSAL_NONE : refusal;
}

void enter_act(struct trial *trial, const struct act *act)
{
    struct state *state = &trial->state;
    state_set_number(state, trace_name(TRACE_ACT, act->id.bytes, NULL), trial->height);
    if (needs_steward(act->type))
        state_set_number(state, trace_name(TRACE_LAST_ACT, act->author.bytes, NULL),
                         act->created_at);
    enum subject subject = subject_of(act->type);
    if (subject == ADMISSION)
        enter_admission(trial, act);
    else if (subject == SPENDING)
        enter_spending(trial, act);
    else if (subject == VOTING)
        enter_voting(trial, act);
}
