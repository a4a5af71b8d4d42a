/* A seal's snapshot: every account's line, in chunks that fit an event. */
#pragma once

#include "core/ledger/seal.h"
#include "core/ledger/tree.h"

enum {
    SNAPSHOT_CHUNKS_MAX = 10000
};

/*
 * The unsigned chunk, by the office's proposer, with as many of the lines as fit; `taken` says how
 * many. Call it with what is left of tree_lines() until nothing is.
 */
MUST_USE struct event *snapshot_chunk(const struct office *office, struct day day, size_t index,
                                      const struct line *const *lines, size_t count, size_t *taken,
                                      int64_t now);

/* The tag by which relays find a chunk. */
struct tag_text snapshot_chunk_name(const struct digest *circle, struct day day, size_t index);

/* Gathers chunks in any order, and shows nothing until all of them give the seal's root. */
struct snapshot;

/* NULL if the seal counts more than SNAPSHOT_CHUNKS_MAX chunks. */
MUST_USE struct snapshot *snapshot_new(const struct seal *seal, const struct office *office);
void snapshot_free(struct snapshot *snapshot);
DEFINE_OWNED(snapshot)

/* Ignores all but a signer's well-formed chunk of this day that is still missing. */
void snapshot_add(struct snapshot *snapshot, const struct event *event);

/* The state at the seal's last height, or NULL with ERROR_INCOMPLETE or ERROR_BAD_PROOF. */
MUST_USE struct tree *snapshot_tree(const struct snapshot *snapshot, struct error *error);
