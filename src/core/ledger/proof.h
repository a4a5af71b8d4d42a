/* Proofs of an account's line, or of its absence, against a state root. */
#pragma once

#include "core/ledger/line.h"

enum {
    PROOF_SIBLINGS_MAX = 256,
    PROOF_LINE_SIZE = 1024
};

struct proof {
    int64_t height;
    bool has_line;
    struct line line;
    char line_json[PROOF_LINE_SIZE]; /* as it was read, unknown keys and all; or empty */
    bool has_other;
    struct digest other_path;
    struct digest other_value;
    struct digest siblings[PROOF_SIBLINGS_MAX];
    size_t sibling_count;
};

enum proof_verdict {
    PROOF_INVALID,
    PROOF_ABSENT,
    PROOF_PRESENT
};

MUST_USE bool proof_from_json(struct proof *proof, const cJSON *json);

/* What this writes proves the same, unless the line was read and didn't fit `line_json`. */
void json_put_proof(struct buf *out, const char *key, const struct proof *proof);

MUST_USE enum proof_verdict proof_check(const struct proof *proof, const struct account *account,
                                        const struct digest *root);

/* How the tree is hashed, which whoever builds one must share. */
struct digest merkle_path(const struct account *account);
bool merkle_goes_right(const struct digest *path, size_t depth);
struct digest merkle_leaf(const struct digest *path, const struct digest *value);
struct digest merkle_node(const struct digest *left, const struct digest *right);
