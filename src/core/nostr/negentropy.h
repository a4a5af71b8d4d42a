/*
 * Negentropy version 1, as NIP-77 carries it: two sides find which events each lacks by trading
 * fingerprints of ranges. Messages are hex. Neither side keeps any state but its set.
 */
#pragma once

#include "base/buf.h"
#include "core/nostr/values.h"

enum {
    /* No message that is written here has more hex digits. strfry takes frames of 131,072 bytes. */
    NEGENTROPY_TEXT_MAX = 120000
};

struct negentropy_item {
    int64_t created_at; /* not negative */
    struct digest id;
    int64_t number; /* the caller's own */
};

/* `{0}` is an empty one. It must be sorted before use, and has no id twice. */
struct negentropy_set {
    struct negentropy_item *items;
    size_t count;
};

void negentropy_set_clear(struct negentropy_set *set);
void negentropy_set_add(struct negentropy_set *set, struct negentropy_item item);
void negentropy_set_sort(struct negentropy_set *set);

/* What the client has learnt. `{0}` is nothing, and an item may be in it twice. */
struct negentropy_difference {
    struct negentropy_set only_ours;
    struct digest *only_theirs;
    size_t only_theirs_count;
};

void negentropy_difference_clear(struct negentropy_difference *difference);

/* Each of the next three appends a message to `out`. This is the client's first. */
void negentropy_open(const struct negentropy_set *set, struct buf *out);

/* The relay's answer. False if the message is malformed; another version is told ours. */
MUST_USE bool negentropy_answer(const struct negentropy_set *set, const char *message,
                                struct buf *out);

/*
 * The client's next, or nothing when the difference is whole. False if the answer is malformed or
 * of another version. A relay can keep this going for ever, so the caller counts the rounds.
 */
MUST_USE bool negentropy_follow(const struct negentropy_set *set, const char *answer,
                                struct negentropy_difference *difference, struct buf *out);
