#include "store/evidence.h"

const char evidence_schema_1[] =
    /* `me` is the key whose lines, entries and bookings are indexed. */
    "CREATE TABLE circles ("
    "  circle INTEGER PRIMARY KEY, id BLOB NOT NULL UNIQUE, genesis BLOB NOT NULL, me BLOB);"

    /*
     * `problem` is NULL for a valid block; `books_office` marks block 1 and applied roles blocks.
     */
    "CREATE TABLE blocks ("
    "  circle INTEGER NOT NULL, height INTEGER NOT NULL, digest BLOB NOT NULL, prev BLOB,"
    "  confirmed INTEGER NOT NULL, problem TEXT, at INTEGER NOT NULL, root BLOB,"
    "  books_office INTEGER NOT NULL, final INTEGER NOT NULL DEFAULT 0,"
    "  event_id BLOB NOT NULL, event_signature BLOB NOT NULL,"
    "  PRIMARY KEY (circle, height)) WITHOUT ROWID;"
    "CREATE INDEX offices ON blocks (circle, height) WHERE books_office;"
    "CREATE TABLE block_events ("
    "  circle INTEGER NOT NULL, height INTEGER NOT NULL, event TEXT NOT NULL,"
    "  UNIQUE (circle, height));"

    /* A relay's health: `failures` in a row, and the last `fault` even if it has recovered. */
    "CREATE TABLE relays ("
    "  relay INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE, failures INTEGER NOT NULL DEFAULT 0,"
    "  fault INTEGER NOT NULL DEFAULT 0, fault_at INTEGER NOT NULL DEFAULT 0,"
    "  round_trip_ms INTEGER);"
    "CREATE TABLE copies ("
    "  circle INTEGER NOT NULL, height INTEGER NOT NULL, relay INTEGER NOT NULL,"
    "  PRIMARY KEY (circle, height, relay)) WITHOUT ROWID;"

    /* The reader's own lines. */
    "CREATE TABLE lines ("
    "  circle INTEGER NOT NULL, key BLOB NOT NULL, height INTEGER NOT NULL, prev INTEGER NOT NULL,"
    "  at INTEGER NOT NULL, balance INTEGER NOT NULL,"
    "  PRIMARY KEY (circle, key, height)) WITHOUT ROWID;"
    /* The `prev` of each stored line that isn't stored itself. */
    "CREATE TABLE line_gaps ("
    "  circle INTEGER NOT NULL, key BLOB NOT NULL, height INTEGER NOT NULL, above INTEGER NOT NULL,"
    "  PRIMARY KEY (circle, key, height)) WITHOUT ROWID;"

    /*
     * The entries that move the reader's own balance. `other` is an account's name; `signed` is 0
     * for a debit that no note of mine orders.
     */
    "CREATE TABLE entries ("
    "  circle INTEGER NOT NULL, key BLOB NOT NULL, seq INTEGER NOT NULL, height INTEGER NOT NULL,"
    "  at INTEGER NOT NULL, type TEXT NOT NULL, note BLOB, amount INTEGER NOT NULL,"
    "  balance INTEGER NOT NULL, other TEXT NOT NULL, other_circle BLOB, ref TEXT,"
    "  signed INTEGER NOT NULL,"
    "  PRIMARY KEY (circle, key, seq)) WITHOUT ROWID;"
    "CREATE INDEX entries_by_time ON entries (circle, at);"
    "CREATE INDEX entries_by_ref ON entries (ref) WHERE ref IS NOT NULL;"

    /* Each entry that embeds a note of or for the reader. `type` is the entry's. */
    "CREATE TABLE bookings ("
    "  note BLOB NOT NULL, circle INTEGER NOT NULL, type TEXT NOT NULL, height INTEGER NOT NULL,"
    "  seq INTEGER NOT NULL, payer BLOB NOT NULL, salt BLOB NOT NULL,"
    "  PRIMARY KEY (note, circle, type)) WITHOUT ROWID;"
    "CREATE INDEX bookings_by_salt ON bookings (salt);"

    /* The newest proven state of an account. `line` is JSON, or NULL for no member. */
    "CREATE TABLE standings ("
    "  circle INTEGER NOT NULL, key BLOB NOT NULL, height INTEGER NOT NULL, line TEXT,"
    "  method INTEGER NOT NULL, checked_at INTEGER NOT NULL,"
    "  PRIMARY KEY (circle, key)) WITHOUT ROWID;"

    /* `kept` is the block that was verified first, and `rival` the one that contradicts it. */
    "CREATE TABLE forks ("
    "  circle INTEGER NOT NULL, kept_height INTEGER NOT NULL, kept_digest BLOB NOT NULL,"
    "  kept TEXT NOT NULL, rival_height INTEGER NOT NULL, rival_digest BLOB NOT NULL,"
    "  rival TEXT NOT NULL, found_at INTEGER NOT NULL, dismissed INTEGER NOT NULL DEFAULT 0,"
    "  published INTEGER NOT NULL DEFAULT 0, UNIQUE (circle, rival_digest));";
