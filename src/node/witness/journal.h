/* A witness's own record: what it has said, and what it has seen of the others. See db.h. */
#pragma once

#include "consensus/ballot.h"
#include "store/db.h"

/* A proposal is written with what it proposes. */
void journal_write(struct db *db, const struct slot *slot, const struct witness_vote *vote,
                   const struct event *proposed);

/* Drops the slots that are closed once this one is open. The seal of the day before isn't. */
void journal_forget_before(struct db *db, const struct slot *slot);

/* In the order in which they were written. */
MUST_USE struct votes journal_votes(struct db *db, const struct slot *slot);
MUST_USE struct event *journal_proposed(struct db *db, const struct slot *slot,
                                        const struct digest *digest);

/* The recovery by which the height is decided afresh, in the place of the digest that it names. */
void journal_set_recovery(struct db *db, int64_t height, const struct digest *lost,
                          const struct event *act);
MUST_USE struct event *journal_recovery(struct db *db, int64_t height, const struct digest *lost);

/* Keeps two votes of one step for good. False if that key has been caught in this slot before. */
bool journal_accuse(struct db *db, const struct slot *slot, const struct key *witness,
                    const struct witness_vote *vote, const struct witness_vote *rival);

void journal_note_vote(struct db *db, const struct key *witness, int64_t height, int64_t at);
void journal_note_ping(struct db *db, const struct key *witness, int64_t height, int64_t at);

/* Each is 0 if there has been none. */
struct attendance {
    int64_t voted_height;
    int64_t voted_at;
    int64_t held_height; /* that its last ping named */
    int64_t pinged_at;
};

struct attendance journal_attendance(struct db *db, const struct key *witness);

struct double_vote {
    struct key witness;
    struct slot slot;
    struct witness_vote votes[2];
};

/* The newest first. The caller frees them. */
MUST_USE struct double_vote *journal_double_votes(struct db *db, size_t *count);
