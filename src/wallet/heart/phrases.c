#include "wallet/heart/phrases.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "wallet/heart/forms.h"
#include "wallet/heart/labels.h"

struct phrase act_phrase(struct wallet *wallet, const struct act *act)
{
    return form_of(act->type)->phrase(wallet, act);
}

static void add_keys(struct summary *summary, struct wallet *wallet, const struct act *act)
{
    for (size_t i = 0; i < act->stewards.count; i++)
        summary_add(summary, TONE_FACT, _("Steward"), "%s",
                    member_label(wallet, &act->stewards.keys[i]).text);
    for (const struct seat *seat = act->seats; seat < act->seats + act->seat_count; seat++)
        summary_add(summary, TONE_FACT,
                    act->type == ACT_WITNESSES && seat == act->seats ? _("Proposer") : _("Witness"),
                    "%s · %s%s%s", key_fingerprint(&seat->key).text, seat->api,
                    *seat->api ? " · " : "", seat->operator_name);
    if (act->type == ACT_RECOVERY)
        summary_add(
            summary, TONE_WARNING, NULL,
            _("If the lost block ever appears, the circle has two ledgers, and every wallet "
              "stops. Vote for this only if its author is gone for good."));
    if (act->type != ACT_REKEY)
        return;
    summary_add(summary, TONE_FACT, _("New key"), "%s", key_hex(&act->key).text);
    summary_add(summary, TONE_WARNING, NULL,
                _("Whoever holds the new key gets the account. A steward should compare it with "
                  "the member in person."));
}

void summary_add_act(struct summary *summary, struct wallet *wallet, const struct act *act,
                     const struct act *subject)
{
    summary->title = xstrdup(act_phrase(wallet, act).text);
    add_keys(summary, wallet, act);
    if (!subject)
        return;
    summary_add(summary, TONE_FIGURE, subject->type == ACT_PROJECT ? _("Project") : _("Proposal"),
                "%s", act_phrase(wallet, subject).text);
    add_keys(summary, wallet, subject);
}

void summary_add_effect(struct summary *summary, const struct office *office, const struct act *act)
{
    const struct stewards *stewards = &office->stewards;
    if (act->type == ACT_LEAVE)
        summary_add(summary, TONE_WARNING, NULL,
                    _("This can't be undone, and only the circle can let you back in. You get a "
                      "reference to show to another circle."));
    if (!act_is_proposal(act->type))
        return;
    summary_add(summary, TONE_FACT, _("Needs"), _("the votes of %zu of the %zu stewards"),
                act_votes_needed(act->type, stewards), stewards->count);
    if (act_allows_veto(act->type))
        summary_add(summary, TONE_ASIDE, NULL, _("It can't pass with a vote against."));
    if (act_needs_notice(act->type))
        summary_add(summary, TONE_FACT, _("Notice"), _("%s after it has passed"),
                    phrase_span(office->params.change_notice_s).text);
    if (stewards_have(stewards, &act->author))
        summary_add(summary, TONE_ASIDE, NULL, _("Proposing counts as your vote for it."));
}

struct phrase proposal_standing(const struct heart_proposal *proposal, const struct office *office,
                                int64_t now)
{
    struct phrase votes = phrase_format(_("%zu for, %zu against"), proposal_votes(proposal, true),
                                        proposal_votes(proposal, false));
    struct phrase ended = phrase_date(proposal->ended_at);
    switch (proposal->status) {
    case PROPOSAL_OPEN:
        if (proposal->height == 0)
            return phrase_format(_("Waiting on the relays · %s, %zu needed"), votes.text,
                                 act_votes_needed(proposal->act.type, &office->stewards));
        return phrase_format(_("Open · %s, %zu needed · %s left"), votes.text,
                             act_votes_needed(proposal->act.type, &office->stewards),
                             phrase_span(proposal->expires - now).text);
    case PROPOSAL_NOTICE:
        if (proposal->due <= now)
            return phrase_format(_("Passed · %s · being carried out"), votes.text);
        return phrase_format(_("Passed · %s · %s until it takes effect"), votes.text,
                             phrase_span(proposal->due - now).text);
    case PROPOSAL_DONE:
        return phrase_format(_("Done on %s · %s"), ended.text, votes.text);
    case PROPOSAL_FAILED:
        return phrase_format(_("Failed on %s: %s"), ended.text, refusal_text(proposal->why));
    case PROPOSAL_STOPPED:
        return phrase_format(_("Stopped on %s · %s"), ended.text, votes.text);
    case PROPOSAL_EXPIRED:
        break;
    }
    return phrase_format(_("Expired on %s · %s"), ended.text, votes.text);
}

void summary_of_proposal(struct summary *summary, struct wallet *wallet,
                         const struct heart_proposal *proposal, int64_t now)
{
    summary_add_act(summary, wallet, &proposal->act, NULL);
    summary_add(summary, TONE_CLOCK, _("Status"), "%s",
                proposal_standing(proposal, wallet_office(wallet), now).text);
    if (proposal->status == PROPOSAL_NOTICE)
        summary_add(summary, TONE_FACT, _("Due"), "%s %s", phrase_date(proposal->due).text,
                    phrase_time(proposal->due).text);
    summary_add(summary, TONE_FACT, _("Proposed"), "%s · %s", phrase_date(proposal->at).text,
                member_label(wallet, &proposal->act.author).text);
    for (size_t i = 0; i < proposal->vote_count; i++)
        summary_add(summary, TONE_FACT, proposal->votes[i].is_for ? _("In favour") : _("Against"),
                    "%s", member_label(wallet, &proposal->votes[i].steward).text);
    summary_add(summary, TONE_FACT, _("Id"), "%s", digest_hex(&proposal->act.id).text);
}

bool proposal_touches(const struct heart_proposal *proposal, const struct heart *heart,
                      const struct key *key)
{
    const struct act *act = &proposal->act;
    struct heart_project project;
    if (proposal_is_over(proposal))
        return false;
    if (act->type == ACT_PROJECT_END)
        return heart_project(&project, &heart->state, &act->subject) &&
               key_equal(&project.lead, key);
    return act->type == ACT_FEE || act->type == ACT_RECOVERY || key_equal(&act->member, key) ||
           key_equal(&act->key, key);
}

bool proposal_awaits(const struct heart_proposal *proposal, const struct heart *heart,
                     const struct key *key, int64_t now)
{
    return proposal->status == PROPOSAL_OPEN && now <= proposal->expires &&
           heart_has_steward(heart, key) && !proposal_vote(proposal, key);
}

struct project_view *project_views(const struct heart *heart, size_t *count)
{
    size_t all;
    AUTO_FREE struct heart_proposal *proposals = heart_proposals(&heart->state, &all);
    struct project_view *views = NULL;
    *count = 0;
    for (size_t i = all; i-- > 0;) {
        const struct act *act = &proposals[i].act;
        if (act->type != ACT_PROJECT)
            continue;
        struct heart_project project;
        struct project_view view = {.id = act->id,
                                    .lead = state_heir(&heart->state, &act->author),
                                    .granted = act->amount,
                                    .is_granted = heart_project(&project, &heart->state, &act->id),
                                    .status = proposals[i].status};
        view.is_open = view.is_granted && project.is_open;
        if (view.is_open)
            view.balance = project_balance(&project);
        ARRAY_PUSH(views, *count, view);
    }
    return views;
}

const char *project_status_name(const struct project_view *project)
{
    if (project->is_granted)
        return project->is_open ? "open" : "closed";
    return project->status <= PROPOSAL_NOTICE ? "proposed" : proposal_status_name(project->status);
}

struct phrase project_line(struct wallet *wallet, const struct project_view *project)
{
    struct phrase granted = form_money(wallet, project->granted);
    struct phrase money =
        phrase_format(project->is_granted                  ? _("closed, was granted %s")
                      : project->status <= PROPOSAL_NOTICE ? _("asks for %s")
                                                           : _("wasn't granted %s"),
                      granted.text);
    if (project->is_open)
        money = phrase_format(_("%s left of %s"), form_money(wallet, project->balance).text,
                              granted.text);
    return phrase_format("%s · %s · %s", money.text, project_label(wallet, &project->id).text,
                         member_label(wallet, &project->lead).text);
}
