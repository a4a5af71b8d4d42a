/* Acts and proposals in plain words. The circle's office must be known. */
#pragma once

#include "wallet/heart/reading.h"
#include "wallet/text/summary.h"

/* One line on any act but a join. */
struct phrase act_phrase(struct wallet *wallet, const struct act *act);

/*
 * Sets the title, and adds all else that the act says. `subject` is the proposal or project that it
 * is about, or NULL.
 */
void summary_add_act(struct summary *summary, struct wallet *wallet, const struct act *act,
                     const struct act *subject);

/* What signing it would lead to. */
void summary_add_effect(struct summary *summary, const struct office *office,
                        const struct act *act);

/* "Open · 1 for, 0 against, 2 needed · 13 days left". */
struct phrase proposal_standing(const struct heart_proposal *proposal, const struct office *office,
                                int64_t now);

void summary_of_proposal(struct summary *summary, struct wallet *wallet,
                         const struct heart_proposal *proposal, int64_t now);

/* Whether it isn't over, and would touch this key's account or money. */
bool proposal_touches(const struct heart_proposal *proposal, const struct heart *heart,
                      const struct key *key);

/* Whether it is open, and this key a steward's who hasn't voted on it. */
bool proposal_awaits(const struct heart_proposal *proposal, const struct heart *heart,
                     const struct key *key, int64_t now);

/* A project, or the proposal of one. */
struct project_view {
    struct digest id;
    struct key lead;
    struct amount granted; /* or asked for, unless it was */
    struct amount balance;
    bool is_granted;
    bool is_open;
    enum proposal_status status;
};

/* All that were ever proposed, the newest first. */
MUST_USE struct project_view *project_views(const struct heart *heart, size_t *count);

/* "proposed", "open", "closed", or how its proposal ended. */
const char *project_status_name(const struct project_view *project);

/* "“A bench” · Ana · 20.00 EUR left of 50.00 EUR". */
struct phrase project_line(struct wallet *wallet, const struct project_view *project);
