/*
 * Proposing: the errands that share at most one block. It writes only the operator's tables, and
 * leaves no transaction open, so the block can go round other witnesses before it is committed.
 */
#pragma once

#include "core/rules/rules.h"
#include "node/errands/desk.h"
#include "node/home/keyset.h"
#include "node/home/policy.h"

enum ruling {
    RULING_ANSWERED,   /* its answer is set, and is given after the commit */
    RULING_NEXT_BLOCK, /* put it first on the next docket */
    RULING_HANDED_ON,  /* another thread has it now */
};

struct docket {
    /* Set before it is opened. */
    const struct desk *desk;
    const struct keyset *keyset;
    struct leg_checkers *leg_checkers;
    int64_t at;     /* not below the tip's */
    bool is_shared; /* other witnesses must agree, so its block may never come */

    bool is_tentative; /* a refusal from now on rests on such a block, and isn't kept */

    struct db *db;
    const struct office *office;
    int64_t height;
    struct trial *trial;
    bool needs_block;    /* even an empty one */
    bool has_booked_due; /* since the last act */
    bool is_full;        /* the operator's tables lag behind it, so nothing more can be judged */
    size_t plain_count;  /* of entries that are payments and no more */
    bool has_policy;
    struct policy policy;

    struct errand **answered;
    size_t answered_count;

    /* Once it is closed, if it `needs_block`. */
    struct proposal proposal;
    struct effect effect;
    bool is_plain;
};

void docket_open(struct docket *docket);

/* Has the errand judged, and booked if it can be. */
MUST_USE enum ruling docket_rule(struct docket *docket, struct errand *errand);

/* The same. False if the errand must wait for the next docket. Otherwise it is no longer the
 * caller's. */
MUST_USE bool docket_take(struct docket *docket, struct errand *errand);

/* Adds what is due, and makes the block, by any signer, if there is need of one. */
MUST_USE bool docket_close(struct docket *docket, const struct key *author, struct error *error);

/* Refuses as busy the errands that are still in `answered`. */
void docket_clear(struct docket *docket);
