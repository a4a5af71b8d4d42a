/*
 * What the subjects of the rule book share. Each has up to three kinds of function:
 *
 * - "authorise" judges by the Heart's state alone, so that a wallet can too;
 * - "plan" judges by the accounts, and lists the entries in a step;
 * - "enter" leaves the traces of an entry that is booked, and judges nothing.
 */
#pragma once

#include "core/ledger/mirror.h"
#include "core/rules/rules.h"

enum {
    STEP_ENTRIES_MAX = 5,
    FEE_PAYERS_MAX = 80 /* in a block, which leaves a third of it for acts and notes */
};

/* The parts of a governed circle's block, in their order. */
enum phase {
    PHASE_ACTS,
    PHASE_DUE,
    PHASE_NOTES
};

struct trial {
    struct state state; /* owns only its traces */
    const struct office *office;
    int64_t height;
    int64_t at;
    int64_t number;          /* of the next entry */
    struct builder *builder; /* NULL where only the Heart is followed */
    bool is_written;
    struct office *next_office; /* or NULL */

    enum phase phase;
    bool has_fee;
    bool has_last_decision; /* after which the block takes no other */
    bool awaits_roles;      /* of the decision just entered */
    bool is_recovery;
    struct digest recovery;
};

/* It has no builder yet. */
struct trial trial_over(const struct state *state, int64_t height, int64_t at);
void trial_clear(struct trial *trial);

/* Entries that are booked together or not at all. They borrow from the step and from the wish. */
struct step {
    enum phase phase;
    struct entry entries[STEP_ENTRIES_MAX];
    size_t count;
    struct move *moves;
    size_t move_count;
    struct office *office;
};

void step_clear(struct step *step);

/* Appends the entry, with the move that entry_move() gives, if any. */
void step_add(struct step *step, struct entry entry);

/* Gives the last entry this move_of_balance(), unless the balance is 0. */
void step_move(struct step *step, struct account from, struct account to, struct amount balance);

/* What the wish comes to. It may be the first of the entries that come of it. */
MUST_USE enum refusal trial_plan(const struct trial *trial, const struct entry *wish,
                                 const struct operator_terms *terms, struct step *step);
MUST_USE enum refusal trial_take(struct trial *trial, struct step *step);
void trial_enter(struct trial *trial, const struct entry *entry);

/* Whether a decision is due, or a recovery begun, and the block has booked none. */
bool trial_owes_decision(const struct trial *trial);

struct amount trial_balance(const struct trial *trial, struct account account);

/* payments.c */
MUST_USE enum refusal plan_payment(const struct trial *trial, const struct entry *wish,
                                   const struct operator_terms *terms, struct step *step);
void enter_note(struct trial *trial, const struct entry *entry);

/* membership.c */
MUST_USE enum refusal authorise_admission(const struct trial *trial, const struct act *act);
MUST_USE enum refusal plan_admission(const struct trial *trial, const struct entry *wish,
                                     const struct operator_terms *terms, struct step *step);
MUST_USE enum refusal plan_resignation(const struct trial *trial, const struct entry *wish,
                                       struct step *step);
void enter_admission(struct trial *trial, const struct act *act);
void enter_membership(struct trial *trial, const struct entry *entry);

/* operator.c */
MUST_USE enum refusal plan_instruction(const struct trial *trial, const struct entry *wish,
                                       struct step *step);

/* acts.c */
MUST_USE enum refusal authorise_act(const struct trial *trial, const struct act *act);
MUST_USE enum refusal plan_act(const struct trial *trial, const struct entry *wish,
                               const struct operator_terms *terms, struct step *step);
void enter_act(struct trial *trial, const struct act *act);

/* votes.c: of a proposal, a vote or an objection */
MUST_USE enum refusal authorise_voting(const struct trial *trial, const struct act *act);
void enter_voting(struct trial *trial, const struct act *act);

/* Counts every proposal's votes again, for the stewards of the next office. */
void recount_votes(struct trial *trial);

/* decisions.c */

/* Why the Heart's state, and why the accounts, don't allow what is proposed. */
MUST_USE enum refusal motion_fault(const struct trial *trial, const struct act *act);
MUST_USE enum refusal motion_account_fault(const struct trial *trial, const struct act *act);

/* The office that it would book; NULL if it books none, or can't. */
MUST_USE struct office *motion_office(const struct trial *trial, const struct act *act);

/* The proposal that must be seen to first, and from when. */
int64_t first_deadline(const struct state *state, struct digest *proposal);

MUST_USE enum refusal authorise_decision(const struct trial *trial, const struct entry *entry,
                                         struct heart_proposal *proposal);
MUST_USE enum refusal plan_decision(const struct trial *trial, const struct digest *id,
                                    struct step *step);
void enter_decision(struct trial *trial, const struct entry *entry);

/* witnesses.c: `act` is a change of witnesses or a recovery, and in enter_seating() any proposal */
bool stewards_suffice(const struct stewards *stewards, size_t signer_count);
MUST_USE enum refusal seating_fault(const struct trial *trial, const struct act *act);
void seat_witnesses(struct roster *roster, const struct act *act);
void enter_seating(struct trial *trial, const struct act *act);

/* Whether a step that starts with this entry would break up a recovery's block, or misplace one. */
MUST_USE enum refusal recovery_place_fault(const struct trial *trial, const struct entry *entry);

MUST_USE enum refusal deputy_office(const struct trial *trial, const struct key *deputy,
                                    struct office **office);
void enter_deputy(struct trial *trial);
void enter_author(struct trial *trial, const struct key *author);

/* projects.c: of a project's payment or its closing by the lead */
MUST_USE enum refusal authorise_spending(const struct trial *trial, const struct act *act);
MUST_USE enum refusal plan_spending(const struct trial *trial, const struct entry *wish,
                                    struct step *step);
void enter_spending(struct trial *trial, const struct act *act);

/* Adds the project to those that the member has proposed, or else been paid by. */
void credit_project(struct trial *trial, const struct key *member, const struct digest *project,
                    bool has_proposed);
