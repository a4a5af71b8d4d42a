#include "core/ledger/tree.h"

#include "base/memory.h"

#include <stdatomic.h>
#include <string.h>

/* What both kinds of node start with. A version is its root node. */
struct tree {
    struct digest hash;
    atomic_uint references;
    bool is_leaf;
};

struct branch {
    struct tree node;
    struct tree *children[2];
};

struct leaf {
    struct tree node;
    struct digest path;
    struct line line;
};

static const struct leaf *as_leaf(const struct tree *tree)
{
    return (const struct leaf *)tree;
}

static struct tree *child(const struct tree *branch, bool right)
{
    return ((const struct branch *)branch)->children[right];
}

struct tree *tree_share(const struct tree *tree)
{
    struct tree *shared = (struct tree *)tree;
    if (shared)
        atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

void tree_free(struct tree *tree)
{
    if (!tree || atomic_fetch_sub_explicit(&tree->references, 1, memory_order_acq_rel) > 1)
        return;
    if (!tree->is_leaf) {
        tree_free(child(tree, false));
        tree_free(child(tree, true));
    }
    free(tree);
}

struct digest tree_root(const struct tree *tree)
{
    return tree ? tree->hash : (struct digest){0};
}

static struct leaf *leaf_new(const struct line *line)
{
    struct leaf *leaf = xmalloc(sizeof *leaf);
    leaf->path = merkle_path(&line->account);
    leaf->line = *line;
    leaf->node = (struct tree){merkle_leaf(&leaf->path, &line->value), 1, true};
    return leaf;
}

/* Takes over both children. */
static struct tree *branch_new(struct tree *left, struct tree *right)
{
    struct digest left_hash = tree_root(left);
    struct digest right_hash = tree_root(right);
    struct branch *branch = xmalloc(sizeof *branch);
    *branch = (struct branch){{merkle_node(&left_hash, &right_hash), 1, false}, {left, right}};
    return &branch->node;
}

/* Moves the leaves that go left at this depth to the front, and counts them. */
static size_t partition(struct leaf **leaves, size_t count, size_t depth)
{
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        struct leaf *leaf = leaves[i];
        if (!merkle_goes_right(&leaf->path, depth)) {
            leaves[i] = leaves[left];
            leaves[left++] = leaf;
        }
    }
    return left;
}

/* What is on one side of a subtree, were it a branch: a lone leaf sinks along its path. */
static const struct tree *side_of(const struct tree *tree, bool right, size_t depth)
{
    if (!tree)
        return NULL;
    if (!tree->is_leaf)
        return child(tree, right);
    return merkle_goes_right(&as_leaf(tree)->path, depth) == right ? tree : NULL;
}

static bool gives_way(const struct tree *tree, const struct leaf *leaf)
{
    return !tree || (tree->is_leaf && digest_equal(&as_leaf(tree)->path, &leaf->path));
}

/* A new subtree with the old one's lines and these leaves, which it takes over. */
static struct tree *merge(const struct tree *old, struct leaf **leaves, size_t count, size_t depth)
{
    if (count == 0)
        return tree_share(old);
    if (count == 1 && gives_way(old, leaves[0]))
        return &leaves[0]->node;
    if (depth == PROOF_SIBLINGS_MAX)
        fatal("tree_with() was given an account twice");
    size_t left = partition(leaves, count, depth);
    return branch_new(merge(side_of(old, false, depth), leaves, left, depth + 1),
                      merge(side_of(old, true, depth), leaves + left, count - left, depth + 1));
}

struct tree *tree_with(const struct tree *tree, const struct line *lines, size_t count)
{
    AUTO_FREE struct leaf **leaves = xreallocarray(NULL, count, sizeof *leaves);
    for (size_t i = 0; i < count; i++)
        leaves[i] = leaf_new(&lines[i]);
    return merge(tree, leaves, count, 0);
}

const struct line *tree_line(const struct tree *tree, const struct account *account)
{
    struct digest path = merkle_path(account);
    for (size_t depth = 0; tree && !tree->is_leaf; depth++) {
        bool right = merkle_goes_right(&path, depth);
        /* A change of this line usually follows, and hashes each sibling. */
        __builtin_prefetch(child(tree, !right));
        tree = child(tree, right);
    }
    return tree && digest_equal(&as_leaf(tree)->path, &path) ? &as_leaf(tree)->line : NULL;
}

static void gather(const struct tree *tree, const struct line ***lines, size_t *count)
{
    if (tree && tree->is_leaf) {
        ARRAY_PUSH(*lines, *count, &as_leaf(tree)->line);
    } else if (tree) {
        gather(child(tree, false), lines, count);
        gather(child(tree, true), lines, count);
    }
}

static int compare_pointed_to(const void *a, const void *b)
{
    return line_compare(*(const struct line *const *)a, *(const struct line *const *)b);
}

const struct line **tree_lines(const struct tree *tree, size_t *count)
{
    const struct line **lines = NULL;
    *count = 0;
    gather(tree, &lines, count);
    array_sort(lines, *count, sizeof *lines, compare_pointed_to);
    return lines;
}

static const struct line *next_below(const struct tree *tree, const struct digest *after,
                                     size_t depth)
{
    if (!tree)
        return NULL;
    if (tree->is_leaf)
        return !after || memcmp(&as_leaf(tree)->path, after, sizeof *after) > 0
                   ? &as_leaf(tree)->line
                   : NULL;
    if (after && merkle_goes_right(after, depth))
        return next_below(child(tree, true), after, depth + 1);
    const struct line *line = next_below(child(tree, false), after, depth + 1);
    return line ? line : next_below(child(tree, true), NULL, depth + 1);
}

const struct line *tree_next(const struct tree *tree, const struct digest *after)
{
    return next_below(tree, after, 0);
}

void tree_prove(struct proof *proof, const struct tree *tree, const struct account *account,
                int64_t height)
{
    *proof = (struct proof){.height = height};
    struct digest path = merkle_path(account);
    while (tree && !tree->is_leaf) {
        bool right = merkle_goes_right(&path, proof->sibling_count);
        proof->siblings[proof->sibling_count++] = tree_root(child(tree, !right));
        tree = child(tree, right);
    }
    if (!tree)
        return;
    const struct leaf *leaf = as_leaf(tree);
    proof->has_line = digest_equal(&leaf->path, &path);
    proof->has_other = !proof->has_line;
    if (proof->has_line) {
        proof->line = leaf->line;
    } else {
        proof->other_path = leaf->path;
        proof->other_value = leaf->line.value;
    }
}
