/* Every entry of an audited ledger, without its signatures: what reports are drawn from. */
#pragma once

#include "core/ledger/block.h"
#include "store/db.h"

/* A step of the audit's schema. */
extern const char journal_schema_2[];

/* Takes each block in turn, from block 1. */
void journal_add(struct db *db, const struct block *block);

/* One move of an entry, or an entry that has none. */
struct journal_row {
    int64_t seq;
    int64_t height;
    int64_t at;
    enum entry_type type;
    const char *type_name; /* lasts until the next row; "unknown:" stands before an unknown one */
    struct move move;      /* of 0, between empty accounts, if there is none */
    struct account key;    /* that the entry names, or empty */
    struct amount limit;   /* of a join or a limit */
    bool has_id;
    struct digest id; /* of its note, else its act, else its proposal */
    bool has_subject;
    struct digest subject; /* a note's other circle, or an act's proposal or project */
};

/* Those with from <= at < until, in the ledger's order. */
MUST_USE struct rows journal_rows(struct db *db, int64_t from, int64_t until);
bool journal_next(struct rows *rows, struct journal_row *row);

/* Lines of keys before a time, the oldest first. A key's last has its `limit` and `left` then. */
MUST_USE struct rows journal_terms(struct db *db, int64_t until);
bool journal_next_terms(struct rows *rows, struct line *line);
