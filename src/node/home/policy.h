/*
 * What the operator has decided and the ledger doesn't say. It is kept beside the keys, so that
 * the one folder that must be backed up brings it back.
 */
#pragma once

#include "core/ledger/link.h"
#include "node/home/home.h"

enum {
    PARTNERS_MAX = 200
};

struct partner {
    struct link link;
    char *name; /* safe to show */
    struct currency currency;
    struct amount limit; /* on our net sales and on our net purchases, in our currency */
};

struct policy {
    bool open;                   /* admits whoever asks */
    bool allow_local;            /* the circle was founded for this machine alone */
    struct amount limit;         /* of a new member who was invited or admitted */
    struct amount unasked_limit; /* of one who just walked in: 0 but in a practice circle */
    struct partner *partners;
    size_t partner_count;
};

void policy_clear(struct policy *policy);

/* Fills an empty one, to be cleared either way. With no file, all is closed and 0. */
MUST_USE bool policy_load(struct policy *policy, const struct node_home *home, struct error *error);
MUST_USE bool policy_save(const struct policy *policy, const struct node_home *home,
                          struct error *error);

/*
 * Loads it afresh, lets `change` at it and saves it. The ledger's write lock is held meanwhile, so
 * that two commands can't undo each other.
 */
MUST_USE bool policy_change(struct policy *policy, const struct node_home *home, struct db *db,
                            void (*change)(struct policy *policy, const void *context),
                            const void *context, struct error *error);

/* NULL if the circle isn't listed. */
const struct partner *policy_partner(const struct policy *policy, const struct digest *circle);

/* Lists a copy of the partner, in the place of an earlier entry for its circle. */
void policy_add_partner(struct policy *policy, const struct partner *partner);
void policy_remove_partner(struct policy *policy, const struct digest *circle);
