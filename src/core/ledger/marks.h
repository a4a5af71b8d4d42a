/* What a circle may book only once, each as a short hash, and sets of them. */
#pragma once

#include "core/ledger/note.h"

enum {
    MARK_SIZE = 20
};

struct mark {
    uint8_t bytes[MARK_SIZE];
};

enum mark_kind {
    MARK_SALT,     /* a pay or xout has this payer and salt */
    MARK_SENT,     /* an xout has this note */
    MARK_ANSWERED, /* an xin or rej has */
    MARK_SETTLED,  /* an xdone or xundo has */
};

struct mark mark_of(enum mark_kind kind, const struct note *note);

/* `{0}` is an empty one. */
struct mark_set {
    struct mark *slots;
    size_t capacity;
    size_t count;
};

void mark_set_clear(struct mark_set *set);
void mark_set_add(struct mark_set *set, const struct mark *mark);
void mark_set_add_all(struct mark_set *set, const struct mark_set *more);
bool mark_set_has(const struct mark_set *set, const struct mark *mark);

/* Empties the set into a sorted array, for the caller to free. */
MUST_USE struct mark *mark_set_take(struct mark_set *set, size_t *count);
