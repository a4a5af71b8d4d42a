#include "wallet/report/decisions.h"

#include "base/memory.h"
#include "wallet/heart/labels.h"
#include "wallet/heart/phrases.h"

#include <string.h>

void projects_count(struct report *report, const struct state *state, const struct journal_row *row,
                    bool is_within)
{
    struct amount amount = row->move.amount;
    if (row->type == ENTRY_PROJECT_OPEN) {
        ARRAY_PUSH(report->projects, report->project_count,
                   ((struct report_project){
                       .id = row->id, .granted = amount, .balance = amount, .is_open = true}));
        return;
    }
    struct digest id = row->subject;
    struct heart_proposal ending;
    if (row->type == ENTRY_PROJECT_END && heart_proposal(&ending, state, &row->id))
        id = ending.act.subject;
    for (size_t i = 0; i < report->project_count; i++) {
        struct report_project *project = &report->projects[i];
        if (!digest_equal(&project->id, &id))
            continue;
        project->balance.minor -= amount.minor;
        project->is_open = row->type == ENTRY_PROJECT_PAY;
        if (is_within && project->is_open)
            project->spent.minor += amount.minor;
        if (!is_within && !project->is_open)
            memmove(project, project + 1, (--report->project_count - i) * sizeof *project);
        return;
    }
}

static void want(struct annals *annals, const struct key *key)
{
    struct account account = account_of_key(key);
    struct holder *holder = annals_holder(annals, &account);
    if (holder)
        holder->is_wanted = true;
}

static int compare_ends(const void *left, const void *right)
{
    const struct report_decision *a = left;
    const struct report_decision *b = right;
    int64_t later = a->ended_at != b->ended_at ? a->ended_at - b->ended_at : a->number - b->number;
    return (later > 0) - (later < 0);
}

static bool has_ended_within(const struct heart_proposal *proposal, struct interval interval)
{
    return proposal_is_over(proposal) && proposal->ended_at >= interval.from &&
           proposal->ended_at < interval.until;
}

static void label_project(struct report_project *project, struct wallet *wallet)
{
    project->title = project_title(wallet, &project->id);
    project->label = phrase_format("%s: %s", member_label(wallet, &project->lead).text,
                                   project_label(wallet, &project->id).text);
}

void decisions_list(struct report *report, struct annals *annals, struct interval interval,
                    struct patience patience)
{
    struct wallet *wallet = annals->wallet;
    size_t count;
    AUTO_FREE struct heart_proposal *proposals = heart_proposals(&annals->state, &count);
    for (size_t i = 0; i < count; i++) {
        if (has_ended_within(&proposals[i], interval)) {
            want(annals, &proposals[i].act.author);
            want(annals, &proposals[i].act.member);
        }
    }
    for (size_t i = 0; i < report->project_count; i++) {
        struct heart_project project;
        if (heart_project(&project, &annals->state, &report->projects[i].id))
            report->projects[i].lead = project.lead;
        want(annals, &report->projects[i].lead);
    }
    annals_name(annals, patience);
    labels_update(wallet, &(struct heart){.state = annals->state, .is_complete = true}, patience);

    wallet->is_public = true;
    for (size_t i = 0; i < report->project_count; i++)
        label_project(&report->projects[i], wallet);
    for (size_t i = 0; i < count; i++) {
        const struct heart_proposal *proposal = &proposals[i];
        if (!has_ended_within(proposal, interval))
            continue;
        struct report_decision decision = {
            .id = proposal->act.id,
            .type = proposal->act.type,
            .status = proposal->status,
            .ended_at = proposal->ended_at,
            .number = proposal->number,
            .day = calendar_day(&annals->calendar, proposal->ended_at),
            .votes_for = proposal_votes(proposal, true),
            .votes_against = proposal_votes(proposal, false),
            .text = act_phrase(wallet, &proposal->act),
        };
        ARRAY_PUSH(report->decisions, report->decision_count, decision);
    }
    wallet->is_public = false;
    array_sort(report->decisions, report->decision_count, sizeof *report->decisions, compare_ends);
}
