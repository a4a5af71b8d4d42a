/* The keys that a batch pays in one circle, each once, and what has been proven of each. */
#pragma once

#include "wallet/payroll/batch.h"

struct receiver {
    struct key key;
    bool is_proven;
    bool is_member;
};

/* Sorted by key. */
struct receivers {
    struct receiver *items;
    size_t count;
};

void receivers_clear(struct receivers *receivers);

/* Fills an empty list with the receivers of the rows without a note, and `also` unless NULL. */
void receivers_of_circle(struct receivers *receivers, const struct batch *batch, size_t circle,
                         const struct key *also);

/* NULL if the key isn't on it. */
struct receiver *receivers_find(const struct receivers *receivers, const struct key *key);

/* `line` is read only for PROOF_PRESENT. */
void receiver_mark(struct receiver *member, enum proof_verdict verdict, const struct line *line);

/* Tells each of those rows whether its receiver is a member. */
void receivers_apply(const struct receivers *receivers, struct batch *batch, size_t circle);
