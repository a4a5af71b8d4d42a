/* The rows that follow from a circle's blocks alone. Failures are the database's: see db.h. */
#pragma once

#include "core/ledger/builder.h"
#include "store/db.h"

extern const char books_schema_2[];

/* Notes what one entry of a block changes, so that the next entry is judged in its light. */
void books_enter(struct db *db, const struct booking *booking, int64_t height, int64_t at);

/* Stores a block whose entries have been entered. */
void books_add_block(struct db *db, const struct event *event, const struct chain_tip *tip,
                     const struct digest *root, const struct line *lines, size_t line_count);

/* The same for a block that was built here, and is signed now. */
void books_add_proposal(struct db *db, const struct event *event, const struct proposal *proposal);

/* Goes with block 1. */
void books_set_pin(struct db *db, const struct pin *pin);

/* The tip as it was at a height, or now for NEWEST. All is 0 if there is no such block. */
#define NEWEST INT64_MAX
struct chain_tip books_tip(struct db *db, int64_t height);

/* The office of the next block. */
MUST_USE struct office *books_office(struct db *db, struct error *error);

/* The height that booked it, or 0. `note` may be NULL. */
int64_t books_mark(struct db *db, const struct mark *mark, struct digest *note);

/* The height of the member's last join, or 0. `at` may be NULL. */
int64_t books_join(struct db *db, const struct key *member, int64_t *at);

/* What our members have sold to a circle, less what they have bought or are buying there. */
struct amount books_trade(struct db *db, const struct digest *circle);

/* For a query of `lines` whose first columns are these. */
#define LINE_COLUMNS "account, height, prev, balance, was, credit, has_left"
struct line books_line(const struct rows *rows);
