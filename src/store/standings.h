/* The newest state of an account that has been proven. */
#pragma once

#include "store/evidence.h"

/* What ties a line to the block that it is proven against. The values are stored. */
enum balance_method {
    BY_NOTHING,
    BY_TIP,
    BY_PROOF,
    BY_BLOCKS,
    BY_SNAPSHOT
};

/* `{0}` is true of every account: before block 1 it has no line. */
struct standing {
    int64_t height;
    bool has_line;
    struct line line;
    enum balance_method method;
    int64_t checked_at; /* when it was last known to be the present, or 0 */
};

struct standing standings_recall(struct evidence *evidence, const struct key *key);

/* Keeps it, unless one at a greater height is kept or its block is no longer stored. */
void standings_store(struct evidence *evidence, const struct key *key,
                     const struct standing *standing);
