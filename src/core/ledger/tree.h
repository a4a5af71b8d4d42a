/* The sparse Merkle tree over the newest line of every account. */
#pragma once

#include "core/ledger/proof.h"

/*
 * One version, which never changes. Versions share their nodes, and any thread may read, share and
 * free one. NULL is the empty tree, and every function takes it.
 */
struct tree;

/*
 * A new version that has these lines too, in the place of older ones. They come in any order, one
 * an account, with `value` set. Each node is hashed once, so this also loads a whole tree.
 */
MUST_USE struct tree *tree_with(const struct tree *tree, const struct line *lines, size_t count);

MUST_USE struct tree *tree_share(const struct tree *tree);
void tree_free(struct tree *tree);
DEFINE_OWNED(tree)

struct digest tree_root(const struct tree *tree);

/* NULL if the account has none. It lasts as long as the version. */
const struct line *tree_line(const struct tree *tree, const struct account *account);

/* Every line, sorted by account. The caller frees the array, and the version owns the lines. */
MUST_USE const struct line **tree_lines(const struct tree *tree, size_t *count);

/* The line with the lowest merkle_path() above `after`, or of all if that is NULL; or NULL. */
const struct line *tree_next(const struct tree *tree, const struct digest *after);

/* Proves the account's line or its absence. `height` is that of the version's block. */
void tree_prove(struct proof *proof, const struct tree *tree, const struct account *account,
                int64_t height);
