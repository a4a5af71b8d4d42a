/* Taking over a LETS: an invitation for each row of its member sheet. */
#pragma once

#include "node/members/invitations.h"

enum import_change {
    IMPORT_KEPT, /* the row was imported before, and its link stands */
    IMPORT_NEW,
    IMPORT_REPLACED, /* the row differs, or its link has expired: that is withdrawn for a new one */
};

/* What a sheet would do. `{0}` is an empty one. */
struct import {
    struct invitation *rows; /* a row that replaces another has that one's key until it is stored */
    enum import_change *changes;
    size_t count;
    size_t changed_count;
};

void import_clear(struct import *import);

/*
 * Compares the sheet with what was imported before, by name. Fails if it changes or leaves out a
 * balance that it may not. It replaces what `import` held.
 */
MUST_USE bool import_plan(struct import *import, const struct member_sheet *sheet, struct db *db,
                          int64_t expires, struct error *error);

/* Whether the ledger shows an import of which this home, restored since, knows nothing. */
bool import_was_lost(struct db *db, const struct key *clearing);

/* The limit that lets the clearing member pay all who are in credit, these rows included. */
MUST_USE bool import_clearing_limit(const struct import *import, struct db *db,
                                    struct amount *limit, struct error *error);

/* Carries out a plan that was made in the same transaction. */
void import_store(struct import *import, struct db *db, const struct key *clearing);
