/* Proofs of an account's line, or of its absence, against a state root. */
#pragma once

#include "core/line.h"

enum {
    PROOF_SIBLINGS_MAX = 256
};

struct proof {
    int64_t height;
    bool has_line;
    struct line line;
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
void json_put_proof(struct buf *out, const char *key, const struct proof *proof);

MUST_USE enum proof_verdict proof_check(const struct proof *proof, const struct account *account,
                                        const struct digest *root);
