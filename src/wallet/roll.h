/* The keys that a batch pays in one circle, each once, and what has been proven of each. */
#pragma once

#include "wallet/batch.h"

struct roll_member {
    struct key key;
    bool is_proven;
    bool is_member;
};

/* Sorted by key. */
struct roll {
    struct roll_member *members;
    size_t count;
};

void roll_clear(struct roll *roll);

/* Fills an empty roll with the receivers of the rows without a note, and `also` unless NULL. */
void roll_of_circle(struct roll *roll, const struct batch *batch, size_t circle,
                    const struct key *also);

/* NULL if the key isn't on it. */
struct roll_member *roll_find(const struct roll *roll, const struct key *key);

/* `line` is read only for PROOF_PRESENT. */
void roll_mark(struct roll_member *member, enum proof_verdict verdict, const struct line *line);

/* Tells each of those rows whether its receiver is a member. */
void roll_apply(const struct roll *roll, struct batch *batch, size_t circle);
