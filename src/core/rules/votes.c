/* Proposing, voting and objecting: how a proposal passes, or is stopped. */
#include "core/rules/trial.h"

#include "base/memory.h"

/* A block's work and the agenda's size stay bounded, whatever members or one steward send. */
static bool has_room_for(const struct trial *trial, const struct act *act)
{
    size_t count;
    AUTO_FREE struct agendum *agenda = heart_agenda(&trial->state, &count);
    bool is_project = act->type == ACT_PROJECT;
    size_t alike = 0;
    size_t own = 0;
    for (size_t i = 0; i < count; i++) {
        if ((agenda[i].type == ACT_PROJECT) == is_project) {
            alike++;
            own += key_equal(&agenda[i].author, &act->author);
        }
    }
    return is_project ? own < PROJECTS_A_MEMBER_MAX && alike < PROJECTS_PROPOSED_MAX
                      : own < PROPOSALS_A_STEWARD_MAX;
}

enum refusal authorise_voting(const struct trial *trial, const struct act *act)
{
    if (act_is_proposal(act->type))
        return act->type == ACT_RECOVERY || has_room_for(trial, act) ? motion_fault(trial, act)
                                                                     : REFUSAL_TOO_MANY;
    struct heart_proposal proposal;
    if (!heart_proposal(&proposal, &trial->state, &act->subject))
        return REFUSAL_NO_PROPOSAL;
    if (proposal_is_over(&proposal) || proposal.started_height > 0 ||
        (proposal.status == PROPOSAL_OPEN && trial->at > proposal.expires))
        return REFUSAL_VOTING_OVER;
    if (act->type == ACT_OBJECT)
        return proposal.act.type == ACT_REKEY && key_equal(&proposal.act.member, &act->author)
                   ? REFUSAL_NONE
                   : REFUSAL_NOT_YOURS;
    const struct vote *last = proposal_vote(&proposal, &act->author);
    return last && act->created_at <= last->created_at ? REFUSAL_OUT_OF_ORDER : REFUSAL_NONE;
}

static void stop(const struct trial *trial, struct heart_proposal *proposal)
{
    proposal->status = PROPOSAL_STOPPED;
    proposal->due = 0;
    proposal->ended_height = trial->height;
    proposal->ended_at = trial->at;
}

static void count_votes(const struct trial *trial, struct heart_proposal *proposal,
                        const struct stewards *stewards)
{
    const struct params *params = &trial->office->params;
    enum act_type type = proposal->act.type;
    size_t against = proposal_votes(proposal, false);
    bool has_enough = proposal_votes(proposal, true) >= act_votes_needed(type, stewards) &&
                      !(act_allows_veto(type) && against > 0);
    if (proposal->status == PROPOSAL_NOTICE) {
        if (!has_enough)
            stop(trial, proposal);
    } else if (has_enough) {
        proposal->status = PROPOSAL_NOTICE;
        proposal->due = trial->at + (act_needs_notice(type) ? params->change_notice_s : 0);
        if (act_awaits_outside(type))
            proposal->expires = proposal->due + params->vote_ttl_s;
    } else if (against >= stewards->required) {
        stop(trial, proposal);
    }
}

void enter_voting(struct trial *trial, const struct act *act)
{
    const struct stewards *stewards = &trial->office->stewards;
    struct heart_proposal proposal;
    if (act_is_proposal(act->type))
        proposal = (struct heart_proposal){.act = *act,
                                           .number = trial->number,
                                           .height = trial->height,
                                           .at = trial->at,
                                           .expires = trial->at + trial->office->params.vote_ttl_s};
    else if (!heart_proposal(&proposal, &trial->state, &act->subject))
        return;
    if (act->type == ACT_RECOVERY) {
        trial->is_recovery = true;
        trial->recovery = act->id;
    }
    if (act->type == ACT_PROJECT)
        credit_project(trial, &act->author, &act->id, true);

    if (act->type == ACT_OBJECT) {
        stop(trial, &proposal);
    } else if (stewards_have(stewards, &act->author)) {
        const struct vote *last = proposal_vote(&proposal, &act->author);
        size_t place = last ? (size_t)(last - proposal.votes) : proposal.vote_count++;
        proposal.votes[place] =
            (struct vote){act->author, act->type != ACT_VOTE || act->is_for, act->created_at};
        count_votes(trial, &proposal, stewards);
    }
    heart_set_proposal(&trial->state, &proposal);
}

void recount_votes(struct trial *trial)
{
    const struct stewards *stewards = &trial->next_office->stewards;
    size_t count;
    AUTO_FREE struct agendum *agenda = heart_agenda(&trial->state, &count);
    for (size_t i = 0; i < count; i++) {
        struct heart_proposal proposal;
        if (!heart_proposal(&proposal, &trial->state, &agenda[i].id) ||
            proposal.started_height > 0 ||
            (proposal.status == PROPOSAL_OPEN && trial->at > proposal.expires))
            continue;
        size_t kept = 0;
        for (size_t j = 0; j < proposal.vote_count; j++)
            if (stewards_have(stewards, &proposal.votes[j].steward))
                proposal.votes[kept++] = proposal.votes[j];
        proposal.vote_count = kept;
        count_votes(trial, &proposal, stewards);
        heart_set_proposal(&trial->state, &proposal);
    }
}
