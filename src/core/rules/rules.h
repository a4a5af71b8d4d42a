/*
 * The rule book: what an entry does to a state at a time, and what is due at a time. A booker
 * tries entries in a trial and closes it; whoever is given a block judges it. Both end in an
 * effect, and neither changes the state.
 */
#pragma once

#include "core/ledger/builder.h"
#include "core/rules/heart.h"

/* What an operator has decided in private about one note or act. A governed circle ignores it. */
struct operator_terms {
    const struct partnership *partner; /* the note's other circle, or NULL if it is no partner */

    /* The one that the join signs for or whose token came with it, or NULL if there is none. */
    const struct heart_invitation *invitation;
    bool open;
    struct amount open_limit; /* of whoever joins an open circle unasked */
};

/* The next block, while it is put together. The state must outlast it, unchanged. */
struct trial;

/* `at` must not be below the tip's. */
MUST_USE struct trial *trial_new(const struct state *state, int64_t at, struct day day);
void trial_free(struct trial *trial);
DEFINE_OWNED(trial)

/* The traces after the entries so far. Its tip, office and tree are still the state's. */
const struct state *trial_state(const struct trial *trial);

/* The account's line after the entries so far, or NULL. It lasts until the next is booked. */
const struct line *trial_line(const struct trial *trial, const struct account *account);

/* The same for a member; NULL for a stranger or a former member. */
const struct line *trial_member(const struct trial *trial, const struct key *key);

size_t trial_entry_count(const struct trial *trial);

/*
 * Books the entry with all that follows from it, or changes nothing and says why. The rules derive
 * its moves. A note's signature must have been checked. `terms` may be NULL, which stands for the
 * operator's consent.
 *
 * It takes the entries with a note, and while an operator decides also roles, join, limit, leave,
 * withdraw, invitation, partner and clearing. The last three come before the roles entry that
 * appoints a Heart, in as many blocks as they need, and are REFUSAL_REPEAT if they change nothing.
 *
 * A governed circle's block takes acts first, then rules_book_due(), then notes.
 */
MUST_USE enum refusal rules_book(struct trial *trial, const struct entry *entry,
                                 const struct operator_terms *terms);

/* What rules_book() would say, were there room. */
MUST_USE enum refusal rules_try(const struct trial *trial, const struct entry *entry,
                                const struct operator_terms *terms);

/* As rules_book() for any act, which this reads and checks. An operator takes join and leave.
 * A recovery is REFUSAL_NOT_STALLED here. */
MUST_USE enum refusal rules_book_act(struct trial *trial, const struct event *event,
                                     const struct operator_terms *terms);

#define NOTHING_DUE INT64_MAX

/* The time from which a block must book a decision, which may be past. */
int64_t rules_next_due(const struct state *state);

/* Books what is due, as far as one block can. Some of it always fits. */
void rules_book_due(struct trial *trial);

/*
 * Carries out a proposal of heart_agenda() that act_awaits_outside(), from its `due` on. The rules
 * never require that: call this before the notes, once the relay or the new witnesses are ready.
 */
MUST_USE enum refusal rules_book_decision(struct trial *trial, const struct digest *proposal);

/*
 * Fills an empty trial with a `recovery`, those of the events that are good votes on it, and its
 * decision. The block takes nothing else. After a refusal, drop the trial.
 */
MUST_USE enum refusal rules_book_recovery(struct trial *trial, const struct event *recovery,
                                          const struct event *const *votes, size_t count);

/* Makes this witness the proposer, before the notes. Whether the old one is silent isn't judged. */
MUST_USE enum refusal rules_book_deputy(struct trial *trial, const struct key *deputy);

/* Of the next block, by the signers' places in the office. */
struct leaders {
    size_t first; /* in round 0; never barred */
    uint32_t barred;
};

/* `recovery` is the act that has opened the height afresh, whose lost author is barred, or NULL. */
struct leaders rules_leaders(const struct state *state, const struct act *recovery);

/* The block by any signer, for the witnesses to sign. Books what is due first, if that is left. */
MUST_USE struct proposal trial_close(struct trial *trial, const struct key *author,
                                     struct effect *effect);

/*
 * Judges the next block, which block.h has found valid with every note checked. Fails with
 * ERROR_BROKEN, ERROR_FORK if its `prev` isn't the tip, or ERROR_INCOMPLETE if its height isn't the
 * next.
 */
MUST_USE bool rules_judge(const struct state *state, const struct block *block,
                          struct effect *effect, struct error *error);

/* The same, and moves the state on. */
MUST_USE bool rules_apply(struct state *state, const struct block *block, struct error *error);

/* What rules_try() would say of `other` in the place of one entry of a block that they accept. */
MUST_USE enum refusal rules_try_instead(const struct state *state, const struct block *block,
                                        const struct entry *place, const struct entry *other);

/*
 * Builds the Heart's part of a state from only the valid blocks in which `origin` has a line, from
 * block 1 on, and checks the authority of each act and decision. Such a state has no tree, and its
 * tip is the last of those blocks. It is complete up to any block against whose root `origin`'s
 * line is proven to have that height.
 *
 * Fails, with the state as it was, with ERROR_INCOMPLETE unless that line's `prev` is the tip, or
 * with ERROR_BROKEN.
 */
MUST_USE bool heart_follow(struct state *state, const struct block *block, struct error *error);

/*
 * Why a block of that time would refuse an act, as far as such a state can tell: it knows neither
 * members nor balances. The act need not be signed, but must have come from act_from_event().
 * A recovery's votes are REFUSAL_NO_PROPOSAL, since they are booked together with it.
 */
MUST_USE enum refusal heart_try(const struct state *state, const struct act *act, int64_t at);
