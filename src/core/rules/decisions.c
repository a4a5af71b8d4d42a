/* What each type of proposal needs, and what it does once it is due. */
#include "core/rules/trial.h"

#include "base/memory.h"

static bool changes_office(const struct trial *trial, const struct act *act)
{
    if (act->type == ACT_RECOVERY)
        return act->seat_count > 0;
    return act->type >= ACT_RELAY_ADD ||
           (act->type == ACT_REKEY && stewards_have(&trial->office->stewards, &act->member));
}

struct office *motion_office(const struct trial *trial, const struct act *act)
{
    if (!changes_office(trial, act))
        return NULL;
    struct roster roster = mirror_roster(trial->office);
    switch (act->type) {
    case ACT_REKEY:
        for (size_t i = 0; i < roster.stewards.count; i++)
            if (key_equal(&roster.stewards.keys[i], &act->member))
                roster.stewards.keys[i] = act->key;
        break;
    case ACT_API:
        roster.api = act->url.text;
        break;
    case ACT_STEWARDS:
        roster.stewards = act->stewards;
        break;
    case ACT_SET:
        params_set(&roster.params, act->param, act->value);
        break;
    case ACT_CIRCLE_KEY:
        roster.circle_key = &act->key;
        break;
    case ACT_WITNESSES:
    case ACT_RECOVERY:
        seat_witnesses(&roster, act);
        break;
    default:
        if (!roster_set_relay(&roster, &act->url,
                              act->type == ACT_RELAY_ADD ? act->relay_operator : NULL) ||
            (act->type == ACT_RELAY_REMOVE && roster.relay_count == trial->office->relay_count))
            return NULL;
    }
    return mirror_amend(trial->office, &roster, trial->height, NULL);
}

static enum refusal own_fault(const struct trial *trial, const struct act *act)
{
    const struct state *state = &trial->state;
    struct heart_project project;
    struct partnership partner;
    switch (act->type) {
    case ACT_PROJECT_END:
        return heart_project(&project, state, &act->subject) && project.is_open
                   ? REFUSAL_NONE
                   : REFUSAL_NO_PROJECT;
    case ACT_PARTNER:
        return digest_equal(&act->link.pin.id, &act->circle) ? REFUSAL_WRONG_CIRCLE : REFUSAL_NONE;
    case ACT_PARTNER_REMOVE:
        return heart_partner(&partner, state, &act->link.pin.id) ? REFUSAL_NONE
                                                                 : REFUSAL_NO_PARTNER;
    case ACT_CLOSE:
        return stewards_have(&trial->office->stewards, &act->member) ? REFUSAL_IS_STEWARD
                                                                     : REFUSAL_NONE;
    case ACT_REKEY:
        /* A wallet knows no lines, but must never see successors go round. */
        return key_equal(&act->key, &act->member) || state_tenure(state, &act->key).is_retired
                   ? REFUSAL_KEY_USED
                   : REFUSAL_NONE;
    case ACT_FEE:
        return act->amount.minor > heart_fee_left(state, trial->at).minor ? REFUSAL_OVER_FEE
                                                                          : REFUSAL_NONE;
    case ACT_STEWARDS:
        if (!stewards_can_decide(&act->stewards))
            return REFUSAL_NO_MAJORITY;
        return stewards_suffice(&act->stewards, trial->office->signer_count) ? REFUSAL_NONE
                                                                             : REFUSAL_FEW_STEWARDS;
    case ACT_WITNESSES:
    case ACT_RECOVERY:
        return seating_fault(trial, act);
    case ACT_SET:
        return param_allows(act->param, act->value) ? REFUSAL_NONE : REFUSAL_OUT_OF_BOUNDS;
    default:
        return REFUSAL_NONE;
    }
}

enum refusal motion_fault(const struct trial *trial, const struct act *act)
{
    enum refusal refusal = own_fault(trial, act);
    if (refusal || !changes_office(trial, act))
        return refusal;
    OWNED(office) *office = motion_office(trial, act);
    if (office)
        return REFUSAL_NONE;
    return act->seat_count > 0 ? REFUSAL_BAD_WITNESSES : REFUSAL_BAD_OFFICE;
}

/* What a `close` or the end of a project gives the reserve, which may be below 0. */
static struct amount returned_by(const struct trial *trial, const struct act *act)
{
    struct heart_project project;
    if (act->type == ACT_CLOSE)
        return trial_balance(trial, account_of_key(&act->member));
    return act->type == ACT_PROJECT_END && heart_project(&project, &trial->state, &act->subject)
               ? project_balance(&project)
               : (struct amount){0};
}

enum refusal motion_account_fault(const struct trial *trial, const struct act *act)
{
    enum act_type type = act->type;
    struct key lead = type == ACT_PROJECT ? state_heir(&trial->state, &act->author) : act->member;
    bool names_member = type == ACT_LIMIT || type == ACT_REKEY || type == ACT_CLOSE;
    if ((names_member || type == ACT_PROJECT) && !trial_member(trial, &lead))
        return REFUSAL_NOT_MEMBER;
    for (size_t i = 0; i < act->stewards.count; i++)
        if (!trial_member(trial, &act->stewards.keys[i]))
            return REFUSAL_NOT_MEMBER;
    struct account successor = account_of_key(&act->key);
    if (type == ACT_REKEY && trial_line(trial, &successor))
        return REFUSAL_KEY_USED;
    struct amount reserve = trial_balance(trial, ACCOUNT_RESERVE);
    if (type == ACT_PROJECT && reserve.minor < act->amount.minor)
        return REFUSAL_RESERVE_SHORT;
    return amount_add(&reserve, reserve, returned_by(trial, act)) ? REFUSAL_NONE : REFUSAL_OVERFLOW;
}

int64_t first_deadline(const struct state *state, struct digest *proposal)
{
    if (!state->office || !office_is_governed(state->office))
        return NOTHING_DUE;
    size_t count;
    AUTO_FREE struct agendum *agenda = heart_agenda(state, &count);
    int64_t first = NOTHING_DUE;
    for (size_t i = 0; i < count; i++) {
        if (agenda[i].deadline < first) {
            first = agenda[i].deadline;
            *proposal = agenda[i].id;
        }
    }
    return first;
}

/* Whether its time has come, to be carried out or to expire. */
static enum refusal find_ripe(const struct trial *trial, const struct digest *id,
                              struct heart_proposal *proposal)
{
    if (!heart_proposal(proposal, &trial->state, id))
        return REFUSAL_NO_PROPOSAL;
    if (proposal_is_over(proposal))
        return REFUSAL_VOTING_OVER;
    int64_t from = proposal->status == PROPOSAL_OPEN ? proposal->expires + 1 : proposal->due;
    return trial->at >= from ? REFUSAL_NONE : REFUSAL_NO_AUTHORITY;
}

/* The result, unless the accounts make it fail or a fee isn't all in yet. */
static struct entry decide(const struct trial *trial, const struct heart_proposal *proposal)
{
    const struct act *act = &proposal->act;
    struct entry decision = {ENTRY_DECISION, .proposal = act->id, .result = DECISION_DONE};
    if (proposal->status == PROPOSAL_OPEN)
        decision.result = DECISION_EXPIRED;
    else if (act_awaits_outside(act->type) && trial->at > proposal->expires)
        decision.why = act->type == ACT_RELAY_ADD ? REFUSAL_NOT_FILLED : REFUSAL_NOT_READY;
    else if (proposal->started_height == 0)
        decision.why = motion_fault(trial, act);
    if (decision.why)
        decision.result = DECISION_FAILED;
    else if (decision.result == DECISION_DONE && act->type == ACT_FEE && !proposal->started_height)
        decision.result = DECISION_STARTED;
    return decision;
}

enum refusal authorise_decision(const struct trial *trial, const struct entry *entry,
                                struct heart_proposal *proposal)
{
    enum refusal refusal = find_ripe(trial, &entry->proposal, proposal);
    if (refusal)
        return refusal;
    enum decision_result result = decide(trial, proposal).result;
    bool may_fail = result == DECISION_DONE && proposal->started_height == 0;
    return entry->result == result || (may_fail && entry->result == DECISION_FAILED)
               ? REFUSAL_NONE
               : REFUSAL_NO_AUTHORITY;
}

/* Lists the next members' fees, in the order of the tree. False if none is left to pay. */
static bool plan_fees(const struct trial *trial, const struct heart_proposal *proposal,
                      struct step *step)
{
    struct amount fee = proposal->act.amount;
    struct amount reserve = trial_balance(trial, ACCOUNT_RESERVE);
    struct digest path = proposal->cursor;
    const struct line *line = tree_next(trial->state.tree, proposal->has_cursor ? &path : NULL);
    for (; line && step->move_count < FEE_PAYERS_MAX; line = tree_next(trial->state.tree, &path)) {
        path = merkle_path(&line->account);
        struct key key;
        const struct line *member =
            account_key(&line->account, &key) ? trial_member(trial, &key) : NULL;
        struct amount rest;
        struct amount sum;
        if (!member || state_tenure(&trial->state, &key).since_height > proposal->started_height ||
            !amount_subtract(&rest, member->balance, fee) || !amount_add(&sum, reserve, fee))
            continue;
        reserve = sum;
        if (step->count == 0)
            step_add(step, (struct entry){ENTRY_FEE, .proposal = proposal->act.id});
        step_move(step, line->account, ACCOUNT_RESERVE, fee);
    }
    return step->count > 0;
}

/* The entries that follow the decision's own. */
static void carry_out(const struct trial *trial, const struct act *act, struct step *step)
{
    struct entry entry = {.proposal = act->id, .key = act->member};
    struct account member = account_of_key(&act->member);
    switch (act->type) {
    case ACT_LIMIT:
        step_add(step, (struct entry){ENTRY_LIMIT, .key = act->member, .limit = act->amount});
        break;
    case ACT_REKEY:
        step_add(step, (struct entry){ENTRY_JOIN, .key = act->key,
                                      .limit = trial_line(trial, &member)->limit});
        entry.type = ENTRY_REKEY;
        entry.successor = act->key;
        step_add(step, entry);
        step_move(step, member, account_of_key(&act->key), trial_balance(trial, member));
        break;
    case ACT_CLOSE:
        entry.type = ENTRY_CLOSE;
        step_add(step, entry);
        step_move(step, member, ACCOUNT_RESERVE, returned_by(trial, act));
        break;
    case ACT_PROJECT:
        entry.type = ENTRY_PROJECT_OPEN;
        step_add(step, entry);
        step_move(step, ACCOUNT_RESERVE, account_of_project(&act->id), act->amount);
        break;
    case ACT_PROJECT_END:
        entry.type = ENTRY_PROJECT_END;
        step_add(step, entry);
        step_move(step, account_of_project(&act->subject), ACCOUNT_RESERVE,
                  returned_by(trial, act));
        break;
    default:
        break;
    }
    if (act->type == ACT_REKEY || act->type == ACT_CLOSE)
        step_add(step, (struct entry){ENTRY_LEAVE, .key = act->member});
    if ((step->office = motion_office(trial, act)))
        step_add(step, (struct entry){ENTRY_ROLES, .office = step->office});
}

enum refusal plan_decision(const struct trial *trial, const struct digest *id, struct step *step)
{
    struct heart_proposal proposal;
    enum refusal refusal = find_ripe(trial, id, &proposal);
    if (refusal)
        return refusal;
    struct digest first;
    bool is_out_of_turn =
        proposal.status == PROPOSAL_NOTICE && trial->at <= proposal.expires &&
        (act_awaits_outside(proposal.act.type) || proposal.act.type == ACT_RECOVERY);
    if (!is_out_of_turn &&
        (first_deadline(&trial->state, &first) > trial->at || !digest_equal(&first, id)))
        return REFUSAL_DUE_FIRST;
    if (proposal.started_height > 0 && plan_fees(trial, &proposal, step))
        return trial->has_fee ? REFUSAL_NEXT_BLOCK : REFUSAL_NONE;

    struct entry decision = decide(trial, &proposal);
    if (decision.result == DECISION_DONE &&
        (decision.why = motion_account_fault(trial, &proposal.act)))
        decision.result = DECISION_FAILED;
    step_add(step, decision);
    if (decision.result == DECISION_DONE)
        carry_out(trial, &proposal.act, step);
    return REFUSAL_NONE;
}

/* What a decision that is done changes besides lines and the office. */
static void take_effect(struct trial *trial, const struct act *act)
{
    struct state *state = &trial->state;
    struct heart_project project;
    trial->awaits_roles = changes_office(trial, act);
    enter_seating(trial, act);
    if (act->type == ACT_PARTNER || act->type == ACT_PARTNER_REMOVE)
        heart_set_partner(state, &act->link, act->amount);
    if (act->type == ACT_PROJECT)
        heart_set_project(state, (struct heart_project){
                                     act->id, act->author, .granted = act->amount, .is_open = true,
                                     .number = trial->number, .opened_at = trial->at});
    if (act->type == ACT_PROJECT_END && heart_project(&project, state, &act->subject)) {
        project.is_open = false;
        heart_set_project(state, project);
    }
    if (act->type == ACT_REKEY || act->type == ACT_CLOSE) {
        struct tenure tenure = state_tenure(state, &act->member);
        tenure.is_retired = true;
        tenure.has_successor = act->type == ACT_REKEY;
        tenure.successor = act->key;
        state_set_tenure(state, tenure);
    }
    if (act->type == ACT_REKEY) {
        SCOPED(codec) grants = state_read(state, trace_name(TRACE_GRANTS, act->member.bytes, NULL));
        state_write(state, trace_name(TRACE_GRANTS, act->key.bytes, NULL), &grants);
    }
}

void enter_decision(struct trial *trial, const struct entry *entry)
{
    static const enum proposal_status statuses[] = {[DECISION_FAILED] = PROPOSAL_FAILED,
                                                    [DECISION_EXPIRED] = PROPOSAL_EXPIRED,
                                                    [DECISION_DONE] = PROPOSAL_DONE};
    struct heart_proposal proposal;
    if (!heart_proposal(&proposal, &trial->state, &entry->proposal))
        return;
    if (entry->type == ENTRY_FEE) {
        proposal.has_cursor = trial->has_fee = true;
        proposal.cursor = merkle_path(&entry->moves[entry->move_count - 1].from);
    } else if (entry->result == DECISION_STARTED) {
        /* Those who pay are found in the tree, which has this block's members only after it. */
        proposal.started_height = trial->height;
        trial->has_last_decision = true;
        heart_add_to_window(&trial->state, NULL, proposal.act.amount, trial->at);
    } else {
        proposal.status = statuses[entry->result];
        proposal.why = entry->why;
        proposal.ended_height = trial->height;
        proposal.ended_at = trial->at;
    }
    heart_set_proposal(&trial->state, &proposal);
    if (proposal.status == PROPOSAL_DONE)
        take_effect(trial, &proposal.act);
}
