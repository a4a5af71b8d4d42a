/*
 * The Heart's part of a state. Its stewards and parameters are the office's. All of this is there
 * both in a whole state and in one that heart_follow() of rules.h has built. Callers free lists.
 */
#pragma once

#include "core/rules/state.h"

enum {
    HEART_WINDOW_S = 30 * 86400, /* of a steward's budget, and of the bound on fees */
    INVITATION_LIFE_MAX_S = 366 * 86400,
    PROPOSALS_A_STEWARD_MAX = 20, /* that aren't over */
    PROJECTS_A_MEMBER_MAX = 3,    /* likewise, of projects that are proposed */
    PROJECTS_PROPOSED_MAX = 100,
};

/* These values are stored: only append. */
enum proposal_status {
    PROPOSAL_OPEN,
    PROPOSAL_NOTICE, /* it has passed, and is waiting or under way */
    PROPOSAL_DONE,
    PROPOSAL_FAILED,
    PROPOSAL_STOPPED,
    PROPOSAL_EXPIRED,
};

/* As JSON spells it. */
const char *proposal_status_name(enum proposal_status status);

struct vote {
    struct key steward;
    bool is_for;
    int64_t created_at;
};

struct heart_proposal {
    struct act act; /* its id is the proposal's */
    enum proposal_status status;
    enum refusal why; /* it failed */
    int64_t number;   /* of the entry that booked it */
    int64_t height;
    int64_t at;
    int64_t expires; /* its last second: to pass, and then for one that awaits the outside */
    int64_t due;     /* 0 until it has passed, and again if it is stopped */
    int64_t ended_height;
    int64_t ended_at;
    struct vote votes[STEWARDS_MAX]; /* each steward's last */
    size_t vote_count;

    /* Of a fee */
    int64_t started_height; /* or 0 */
    bool has_cursor;
    struct digest cursor; /* merkle_path() of the last who paid; only in a whole state */
};

bool proposal_is_over(const struct heart_proposal *proposal);
size_t proposal_votes(const struct heart_proposal *proposal, bool is_for);

/* The steward's vote, or NULL. */
const struct vote *proposal_vote(const struct heart_proposal *proposal, const struct key *steward);

MUST_USE bool heart_proposal(struct heart_proposal *proposal, const struct state *state,
                             const struct digest *id);

/* All of them, the oldest first. */
MUST_USE struct heart_proposal *heart_proposals(const struct state *state, size_t *count);

/* A proposal that isn't over. */
struct agendum {
    struct digest id;
    struct key author;
    enum act_type type;
    int64_t due;      /* as the proposal's */
    int64_t deadline; /* from which a block must end it or carry it out; 0 if that has begun */
};

/* The oldest first. */
MUST_USE struct agendum *heart_agenda(const struct state *state, size_t *count);

/* One that the Heart has granted. */
struct heart_project {
    struct digest id;
    struct key proposer;
    struct key lead; /* the proposer, or the key that has replaced theirs */
    struct amount granted;
    struct amount spent;
    bool is_open;   /* once it isn't, what it didn't spend has gone back */
    int64_t number; /* of the entry that decided it */
    int64_t opened_at;
};

struct amount project_balance(const struct heart_project *project);

MUST_USE bool heart_project(struct heart_project *project, const struct state *state,
                            const struct digest *id);

/* The oldest first. */
MUST_USE struct heart_project *heart_projects(const struct state *state, size_t *count);

/* The project's payment with this salt. */
struct booked heart_project_payment(const struct state *state, const struct digest *project,
                                    const struct salt *salt);

/* One that was used or withdrawn under an operator may have no terms. */
struct heart_invitation {
    struct key invite;
    struct amount limit;
    struct amount opening;
    int64_t until; /* its last second */
    bool has_steward;
    struct key steward; /* who gave it */
    bool is_withdrawn;
    bool is_used;
    struct key member; /* who used it */
    int64_t height;    /* of its last change */
};

MUST_USE bool heart_invitation(struct heart_invitation *invitation, const struct state *state,
                               const struct key *invite);
MUST_USE struct heart_invitation *heart_invitations(const struct state *state, size_t *count);

/* Why it can't be used at that time, if it can't. One lapses with its steward's office. */
enum refusal invitation_fault(const struct heart_invitation *invitation,
                              const struct office *office, int64_t at);

struct partnership {
    struct link link;
    struct amount limit; /* on our net sales and on our net purchases, in our currency */
};

MUST_USE bool heart_partner(struct partnership *partner, const struct state *state,
                            const struct digest *circle);
MUST_USE struct partnership *heart_partners(const struct state *state, size_t *count);

/* The API that a decision has named for a witness in office, with which it may deputise. */
MUST_USE bool heart_witness_api(struct url *api, const struct state *state,
                                const struct key *witness);

/* The limits that the steward may still grant, and the fee that may still be raised. */
struct amount heart_budget_left(const struct state *state, const struct key *steward, int64_t at);
struct amount heart_fee_left(const struct state *state, int64_t at);

/*
 * The date of the steward's last act, or 0. Their next may not be dated before it, and a vote must
 * be dated after their last on that proposal: so date it one second later at the earliest.
 */
int64_t heart_last_act(const struct state *state, const struct key *steward);

/* Whether a decision accounts for what this entry, of a block at `height`, takes from the key. */
bool heart_explains(const struct state *state, const struct entry *entry, int64_t height,
                    const struct key *key);

/* For the rules alone. */
void heart_set_proposal(struct state *state, struct heart_proposal *proposal);
void heart_set_project(struct state *state, struct heart_project project);
void heart_set_invitation(struct state *state, struct heart_invitation invitation);

/* A link without hints ends the partnership. */
void heart_set_partner(struct state *state, const struct link *link, struct amount limit);

/* Adds to a steward's grants, or to the fees if that is NULL. */
void heart_add_to_window(struct state *state, const struct key *steward, struct amount amount,
                         int64_t at);
