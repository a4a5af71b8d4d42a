/* The rows that follow from a circle's blocks alone. Failures are the database's: see db.h. */
#pragma once

#include "core/rules/state.h"
#include "store/db.h"

/* Derives the traces of a version-1 ledger from its blocks, once. Call it before reading any. */
MUST_USE bool books_upgrade(struct db *db, struct error *error);

/* A state that has only the stored traces, and needs no clearing. */
struct state books_state(struct db *db);

void books_add_block(struct db *db, const struct event *event, const struct effect *effect);

/* Lists a join, or a spent invitation, for queries that traces can't serve. */
void books_index(struct db *db, const struct entry *entry, const struct chain_tip *tip);

/* Goes with block 1. */
void books_set_pin(struct db *db, const struct pin *pin);

/* The tip as it was at a height, or now for NEWEST. All is 0 if there is no such block. */
#define NEWEST INT64_MAX
struct chain_tip books_tip(struct db *db, int64_t height);

/* The office of the next block. */
MUST_USE struct office *books_office(struct db *db, struct error *error);

/* The same as it was after a height. */
MUST_USE struct office *books_office_after(struct db *db, int64_t height, struct error *error);

/* Zeros if there is no such block. */
struct key books_author(struct db *db, int64_t height);

/* Whether the key is or was a member's. */
bool books_has_joined(struct db *db, const struct key *key);

/* For a query of `lines` whose first columns are these. */
#define LINE_COLUMNS "account, height, prev, balance, was, credit, has_left"
struct line books_line(const struct rows *rows);
