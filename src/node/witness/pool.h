/*
 * The errands that wait at one of several witnesses. An errand stays until the committed ledger
 * answers it, whoever books it, so no answer rests on a block that may not come.
 */
#pragma once

#include "node/booking/booker.h"
#include "node/booking/docket.h"
#include "node/witness/channel.h"

struct waiting {
    struct errand *errand;
    int64_t since; /* by clock_ms() */
    bool is_judged;
    bool is_bookable; /* when it was last judged */
    int64_t pass_due;
    size_t passes;
};

/* What this witness has found outside the ledger, and so would agree to have booked. */
struct warrant {
    enum errand_type type;
    struct digest subject; /* a note, a proposal, or a deputy's key */
    int64_t at;            /* by clock_ms() */
    enum error_code reason;
    int64_t quote_expires;
    struct leg leg;
    struct digest seals; /* pool_digest_of_seals() */
};

enum {
    WARRANTS_KEPT = 1024
};

/* `{0}` is an empty one. */
struct pool {
    struct waiting *items; /* the oldest first */
    size_t count;
    struct warrant warrants[WARRANTS_KEPT]; /* going round */
    size_t warrant_count;
};

/* Refuses as busy those that wait. */
void pool_clear(struct pool *pool);

void pool_add(struct pool *pool, struct errand *errand);

/* The newest, or NULL. */
const struct warrant *pool_warrant(const struct pool *pool, enum errand_type type,
                                   const struct digest *subject);
struct digest pool_digest_of_seals(const struct seal_name *seals, size_t count);
struct digest pool_subject_of_key(const struct key *key);

/* Whether its booking rests on something that each witness must look up outside the ledger. */
bool errand_needs_outside(const struct errand *errand);

struct sifting {
    bool only_new;
    bool takes_outside;
    bool takes_witnesses; /* a change of them */
    bool is_unsettled;    /* a block is on its way, and a refusal should wait for it */
};

/* Puts errands on an open docket. Those that need no block move to its `answered`. */
void pool_sift(struct pool *pool, struct docket *docket, struct sifting how);

bool pool_has_new(const struct pool *pool);
bool pool_has_bookable(const struct pool *pool);

/* Tells the other witnesses of what they may lack. A leader need tell them little. */
void pool_pass_on(struct pool *pool, struct witness_channel *channel, const struct digest *circle,
                  bool is_leader);

/* Takes in what another has passed on. The event must be authentic. */
void pool_take_passed(struct pool *pool, const struct desk *desk, const struct event *event);

/* Tells whoever has waited too long that the node is busy. A note or an act stays all the same. */
void pool_expire(struct pool *pool);
