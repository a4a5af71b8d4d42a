/* The errands that share one transaction and at most one block, and the tools of the rules. */
#pragma once

#include "node/booking/errand.h"
#include "node/home/keyset.h"
#include "node/home/policy.h"
#include "node/ledger/ledger.h"

enum ruling {
    RULING_ANSWERED,   /* its answer is set, and is given after the commit */
    RULING_NEXT_BLOCK, /* nothing has changed: try it again in the next batch */
    RULING_HANDED_ON,  /* another thread has it now */
};

struct batch {
    struct node *node;
    const struct keyset *keyset;
    const struct ledger *ledger; /* as it was before this batch */
    struct db *db;
    const struct office *office;
    int64_t height;
    int64_t at;
    struct builder *builder;
    size_t entry_count;
    bool needs_block; /* even an empty one */
    bool opens_legs;
    bool changes_office;
    bool has_policy;
    struct policy policy;

    struct errand **answered;
    size_t answered_count;
};

/* Begins the transaction. `at` must not be below the tip's. */
void batch_begin(struct batch *batch, struct node *node, int64_t at);

/* Signs the block if there is one, commits, and only then publishes and answers. */
MUST_USE bool batch_commit(struct batch *batch, struct error *error);

/* The member's line after the bookings so far; NULL for a stranger or a former member. */
const struct line *batch_member(const struct batch *batch, const struct key *key);

/* As it is on disk now, or NULL if it can't be read. */
const struct policy *batch_policy(struct batch *batch);

/* Books it in this block, and answers with that. */
MUST_USE enum ruling batch_book(struct batch *batch, struct errand *errand,
                                const struct booking *booking);

/* The same for entries that belong in one block: all are booked, or none. */
MUST_USE enum ruling batch_book_all(struct batch *batch, struct errand *errand,
                                    const struct booking *bookings, size_t count);

/* Tells the operator, in the node's log, that this key waits to be admitted. */
void batch_log_applicant(const struct batch *batch, const struct key *key);

/* Other answers: the block that has booked it, or a refusal. */
MUST_USE enum ruling answer_booked(struct errand *errand, int64_t height);
MUST_USE enum ruling answer_refused(struct errand *errand, enum error_code code);
