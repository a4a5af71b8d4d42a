/* The seal that ends each day, and the head that repeats the newest. */
#pragma once

#include "core/ledger/day.h"
#include "core/ledger/witness.h"

struct seal_name {
    struct day day;
    struct digest digest;
};

struct seal {
    struct seal_name name;
    bool has_prev;
    struct seal_name prev;
    int64_t from; /* it covers the blocks with from <= at < until */
    int64_t until;
    int64_t first_height; /* last_height + 1 on an idle day */
    int64_t last_height;
    struct digest head; /* the digest of the block at last_height */
    struct digest root; /* and its root */
    size_t chunk_count;
};

/* The last height that a seal or a head claims, or 0. It picks the office to judge by. */
int64_t seal_claimed_height(const struct event *event);

/* Judges a seal or a head, by the newest office booked at or below its last height. */
MUST_USE bool seal_verify(struct seal *seal, const struct event *event,
                          const struct office *office);

/*
 * Writes all of `seal`, and sets its digest. The witnesses sign witness_message(KIND_SEAL, digest)
 * for witness_add(), and then draft_event() takes the office's proposer as the author.
 */
MUST_USE struct draft seal_draft(struct seal *seal, const struct office *office, int64_t now);

/* The unsigned head of a seal's event, by the same author. */
MUST_USE struct event *seal_to_head(const struct event *event, const struct seal *seal,
                                    const struct digest *circle);

/* The circle key that a signed head names. With no office to judge by, it is only a hint. */
MUST_USE bool head_circle_key(struct key *circle_key, const struct event *event,
                              const struct pin *pin);
