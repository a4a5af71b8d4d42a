/*
 * Keeps a circle in the directory of root relays: its found act, its record, and each day's head.
 */
#pragma once

#include "core/ledger/office.h"
#include "node/home/setup.h"

enum {
    ROOT_RELAYS_MAX = 8
};

struct root_relays {
    struct url urls[ROOT_RELAYS_MAX];
    size_t count;
};

struct herald;

/* Starts a thread that reads the home's ledger. No payment waits for it. */
MUST_USE struct herald *herald_new(const struct node_setup *setup, const struct pin *circle,
                                   const struct root_relays *roots);
void herald_free(struct herald *herald);
DEFINE_OWNED(herald)
