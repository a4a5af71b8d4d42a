/*
 * SQLite with bound values, durable commits and versioned schemas. A connection belongs to one
 * thread at a time.
 *
 * Statements may call folded(text), which is text_folded(). Checkpoints are this module's job,
 * and a pragma about them fails.
 *
 * Failure is sticky: a statement that fails acts as if it had no rows, the transaction around it
 * can't commit, and db_check() or db_commit() tells why. So code between those reads straight on.
 */
#pragma once

#include "base/error.h"
#include "core/ledger/amount.h"
#include "core/nostr/event.h"

struct db;

/* A step of a schema. A released version's steps never change: append those of a new version. */
struct migration {
    int version;
    const char *sql;
};

/* Opens or creates the file, or ":memory:", and migrates it. A newer one is refused untouched. */
MUST_USE struct db *db_open(const char *path, const struct migration *migrations, size_t count,
                            struct error *error);
void db_free(struct db *db);
DEFINE_OWNED(db)

/* True if nothing has failed since the last check, which this resets. */
MUST_USE bool db_check(struct db *db, struct error *error);

/* The same question, which resets nothing. */
bool db_has_failed(const struct db *db);

enum durability {
    DB_DURABLE,    /* on disk when the commit returns */
    DB_REPEATABLE, /* a power cut may take it back whole: for what can be fetched again */
};

/* Takes the write lock. Transactions nest, and the outermost decides. None may span a wait. */
void db_begin(struct db *db, enum durability durability);

/* Commits, or rolls back if anything has failed. */
MUST_USE bool db_commit(struct db *db, struct error *error);
void db_rollback(struct db *db);

/* Makes all that is committed durable after all. No transaction may be open. */
void db_sync(struct db *db);

/* A bound value. NULL pointers bind NULL. */
struct db_value {
    enum {
        DB_NULL,
        DB_INT,
        DB_TEXT,
        DB_BLOB
    } type;
    int64_t number; /* or a blob's length */
    const void *data;
};

struct db_value db_int(int64_t number);
struct db_value db_amount(struct amount amount);
struct db_value db_text(const char *text);
struct db_value db_blob(const void *bytes, size_t length);
struct db_value db_key(const struct key *key);
struct db_value db_digest(const struct digest *digest);

/* A running statement: `SCOPED(rows) rows = db_query(db, "… ?1", db_int(1));`. */
struct rows {
    struct db *db;
    struct statement_slot *slot;
};

/* `sql` must be a literal, since statements are kept by its address. Values are copied. */
#define db_query(db, sql, ...) db_query_values(db, sql, DB_VALUES(__VA_ARGS__))

/* Runs a statement to its end, and gives the number of rows that it changed. */
#define db_run(db, sql, ...) db_run_values(db, sql, DB_VALUES(__VA_ARGS__))

/* The first column of the first row, or 0. */
#define db_number(db, sql, ...) db_number_values(db, sql, DB_VALUES(__VA_ARGS__))

/* The statement says how many values there are; the first only keeps the list from being empty. */
#define DB_VALUES(...) ((const struct db_value[]){{0}, __VA_ARGS__} + 1)

MUST_USE struct rows db_query_values(struct db *db, const char *sql, const struct db_value *values);
int64_t db_run_values(struct db *db, const char *sql, const struct db_value *values);
int64_t db_number_values(struct db *db, const char *sql, const struct db_value *values);

/* Moves to the next row. */
bool rows_next(struct rows *rows);
void rows_clear(struct rows *rows);

/*
 * Until these rows are cleared, queries see one state and take no locks. Write nothing meanwhile.
 */
MUST_USE struct rows db_hold_still(struct db *db);

/* Columns count from 0. A text lasts until the next row, and is "" for NULL. */
bool rows_is_null(const struct rows *rows, int column);
int64_t rows_int(const struct rows *rows, int column);
struct amount rows_amount(const struct rows *rows, int column);
const char *rows_text(const struct rows *rows, int column);
struct key rows_key(const struct rows *rows, int column);
struct digest rows_digest(const struct rows *rows, int column);

/* Fills `bytes` from a blob of exactly this length, or with zeros. */
void rows_blob(const struct rows *rows, int column, void *bytes, size_t length);

/* Parses a text column; NULL if it is NULL or damaged. */
MUST_USE struct event *rows_event(const struct rows *rows, int column);
