/*
 * Writing a block: put entries in, close it, and have it signed. It derives the lines and the root.
 * Whether an entry is allowed is for the rule book, whose trial is how a node uses this.
 */
#pragma once

#include "core/ledger/block.h"
#include "core/ledger/tree.h"

enum builder_result {
    BUILDER_OVERFLOW, /* a balance would pass 15 digits */
    BUILDER_FULL,     /* it must wait for the next block */
    BUILDER_ADDED,
};

struct builder;

/* The block after `tip`, whose state is `tree`. `at` must not be below the tip's. */
MUST_USE struct builder *builder_new(const struct office *office, const struct chain_tip *tip,
                                     const struct tree *tree, int64_t at, struct day day);

/* Block 1, with its genesis entry: the signed found act, and the office from mirror_found(). */
MUST_USE struct builder *builder_new_first(const struct office *office,
                                           const struct event *found_act, int64_t at,
                                           struct day day);
void builder_free(struct builder *builder);
DEFINE_OWNED(builder)

/* The account's line after the entries so far, or NULL. It lasts until the next is added. */
const struct line *builder_line(const struct builder *builder, const struct account *account);

/* As `room`, for a block that exists already: only its lines are kept, and it can't be closed. */
#define BUILDER_UNWRITTEN SIZE_MAX

/*
 * Adds all the entries, with the moves that they have, or none. With them the event must stay below
 * `room` bytes, which is at most EVENT_WRITTEN_MAX. A second roles entry must wait too, and so must
 * a new limit for a member who has paid in this block, since cover is judged by its last limit.
 */
MUST_USE enum builder_result builder_put(struct builder *builder, const struct entry *entries,
                                         size_t count, size_t room);

size_t builder_entry_count(const struct builder *builder);
size_t builder_line_count(const struct builder *builder);

/* A block that waits for its signatures. */
struct proposal {
    struct draft draft;    /* for witness_add(), and then draft_event() by `author` */
    struct key author;     /* a signer */
    struct digest to_sign; /* by each witness */
    struct chain_tip tip;  /* with its digest */
    struct tree *tree;     /* the state after it */
    struct line *lines;    /* its own, sorted */
    size_t line_count;
};

void proposal_clear(struct proposal *proposal);

MUST_USE struct proposal builder_close_by(const struct builder *builder, const struct key *author);
