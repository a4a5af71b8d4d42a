/* What a project's lead does with its money. */
#include "core/rules/trial.h"

#include <string.h>

enum refusal authorise_spending(const struct trial *trial, const struct act *act)
{
    struct heart_project project;
    if (!heart_project(&project, &trial->state, &act->subject) || !project.is_open)
        return REFUSAL_NO_PROJECT;
    if (!key_equal(&project.lead, &act->author))
        return REFUSAL_NOT_YOURS;
    return act->amount.minor > project_balance(&project).minor ? REFUSAL_PROJECT_SHORT
                                                               : REFUSAL_NONE;
}

enum refusal plan_spending(const struct trial *trial, const struct entry *wish, struct step *step)
{
    const struct act *act = wish->act;
    bool pays = act->type == ACT_PROJECT_PAY;
    if (pays && !trial_member(trial, &act->member))
        return REFUSAL_UNKNOWN_RECEIVER;
    step_add(step, (struct entry){pays ? ENTRY_PROJECT_PAY : ENTRY_PROJECT_CLOSE, .act = act,
                                  .act_event = wish->act_event});
    struct heart_project project;
    if (!pays && heart_project(&project, &trial->state, &act->subject))
        step_move(step, account_of_project(&project.id), ACCOUNT_RESERVE,
                  project_balance(&project));
    return REFUSAL_NONE;
}

void enter_spending(struct trial *trial, const struct act *act)
{
    struct heart_project project;
    if (!heart_project(&project, &trial->state, &act->subject))
        return;
    project.spent.minor += act->amount.minor;
    project.is_open = act->type == ACT_PROJECT_PAY;
    heart_set_project(&trial->state, project);
    if (act->type != ACT_PROJECT_PAY)
        return;
    state_set_booked(&trial->state, trace_name(TRACE_PROJECT_SALT, project.id.bytes, &act->salt),
                     (struct booked){trial->height, act->id});
    credit_project(trial, &act->member, &project.id, false);
}

void credit_project(struct trial *trial, const struct key *member, const struct digest *project,
                    bool has_proposed)
{
    struct project_lists lists = state_project_lists(&trial->state, member);
    struct project_list *list = has_proposed ? &lists.published : &lists.took_part;
    for (size_t i = 0; i < min_size((size_t)list->count, PROJECTS_LISTED_MAX); i++)
        if (digest_equal(&list->newest[i], project))
            return;
    memmove(list->newest + 1, list->newest, sizeof list->newest - sizeof *list->newest);
    list->newest[0] = *project;
    list->count++;
    state_set_project_lists(&trial->state, member, &lists);
}
