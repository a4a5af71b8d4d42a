/* Replaying valid blocks in order, with the checks that need the whole chain. */
#pragma once

#include "core/ledger/block.h"
#include "core/ledger/marks.h"
#include "core/ledger/tree.h"

/*
 * `{0}` comes before block 1. A salt is spent for ever, so `marks` grows with every payment. To
 * keep memory flat, and to resume later, store the tip, the tree's lines (with their `value`) and
 * mark_set_take(&marks) together from time to time, and set `is_archived` to look marks up there.
 */
struct chain {
    struct chain_tip tip;
    struct tree *tree;
    struct mark_set marks;
    bool (*is_archived)(void *archive, const struct mark *mark); /* or NULL */
    void *archive;
};

void chain_clear(struct chain *chain);

/*
 * Moves the chain on by one block. Else it is left as it was, with ERROR_BROKEN, ERROR_FORK if
 * the block's `prev` isn't the tip, or ERROR_INCOMPLETE if its height isn't the next.
 */
MUST_USE bool chain_apply(struct chain *chain, const struct block *block, struct error *error);
