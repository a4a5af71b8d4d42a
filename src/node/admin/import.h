/* Taking over a LETS from its spreadsheet of names, balances and limits. */
#pragma once

#include "node/admin/invitations.h"

/* `{0}` is an empty one. */
struct import {
    struct invitation *rows;
    size_t count;
    struct amount credit; /* all the balances above 0 together */
};

void import_clear(struct import *import);

/* Checks the whole file, to be cleared either way. An error names its row. */
MUST_USE bool import_parse(struct import *import, const char *bytes, size_t length,
                           const struct currency *currency, struct error *error);

/*
 * Sets `is_repeat`, and fills in the stored invitations, if these very rows were imported before.
 * Fails if only some of their names were.
 */
MUST_USE bool import_recall(struct import *import, struct db *db, bool *is_repeat,
                            struct error *error);

/* Whether the ledger shows an import of which this home, restored since, knows nothing. */
bool import_was_lost(struct db *db, const struct key *clearing);

/* The limit that lets the clearing member pay all who are in credit, these rows included. */
MUST_USE bool import_clearing_limit(const struct import *import, struct db *db,
                                    struct amount *limit, struct error *error);

/* Gives each row its invitation, all or none. */
MUST_USE bool import_store(struct import *import, struct db *db, const struct key *clearing,
                           struct error *error);
