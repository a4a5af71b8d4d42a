/*
 * The circle's present state in memory. One thread at a time moves it on and reads its fields;
 * the others use the functions from ledger_share_office() on.
 */
#pragma once

#include "base/thread.h"
#include "core/wire/api.h"
#include "node/ledger/books.h"

enum {
    LEDGER_VERSIONS = API_PROOF_HEIGHTS + 1
};

struct ledger {
    struct db *db;      /* its thread's connection */
    struct state state; /* whose traces are all in `db` */
    struct zone *zone;  /* NULL before block 1 */

    pthread_mutex_t lock;
    struct tree *versions[LEDGER_VERSIONS]; /* by height, going round */
};

/* Takes over the connection, even if it fails, and checks the lines against the tip's root. */
MUST_USE struct ledger *ledger_open(struct db *db, struct error *error);
void ledger_free(struct ledger *ledger);
DEFINE_OWNED(ledger)

struct day ledger_day(const struct ledger *ledger, int64_t at);

/* Stores the pin and loads the zone, within the transaction that stores block 1. */
MUST_USE bool ledger_begin_circle(struct ledger *ledger, const struct office *office,
                                  struct error *error);

/* Moves on to a block that is committed. */
void ledger_advance(struct ledger *ledger, struct effect *effect);

/* The state at a height that is kept, or NULL. */
MUST_USE struct tree *ledger_share_tree(struct ledger *ledger, int64_t height);

MUST_USE struct office *ledger_share_office(struct ledger *ledger);

bool ledger_has_member(struct ledger *ledger, const struct key *key);

/* ERROR_TOO_OLD for a height that isn't kept, and ERROR_BAD_REQUEST for one above the tip. */
MUST_USE bool ledger_prove(struct ledger *ledger, const struct account *account, int64_t height,
                           struct proof *proof, struct error *error);
