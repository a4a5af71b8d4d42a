#include "node/home/schema.h"

const char ledger_schema_1[] =
    "CREATE TABLE circle (id BLOB NOT NULL, genesis BLOB NOT NULL);"

    /* `entries` counts all so far, and `mirror_of` names the office of the next block. */
    "CREATE TABLE blocks ("
    "  height INTEGER PRIMARY KEY, digest BLOB NOT NULL, at INTEGER NOT NULL,"
    "  entries INTEGER NOT NULL, mirror_of INTEGER NOT NULL, root BLOB NOT NULL,"
    "  event TEXT NOT NULL);"

    /* At least each account's lines at the heights that proofs are given for. */
    "CREATE TABLE lines ("
    "  account TEXT NOT NULL, height INTEGER NOT NULL, prev INTEGER NOT NULL,"
    "  balance INTEGER NOT NULL, was INTEGER NOT NULL, credit INTEGER NOT NULL,"
    "  has_left INTEGER NOT NULL, PRIMARY KEY (account, height)) WITHOUT ROWID;"
    "CREATE TABLE joins ("
    "  key BLOB PRIMARY KEY, height INTEGER NOT NULL, at INTEGER NOT NULL) WITHOUT ROWID;"

    /* What may be booked only once, and the note that it was booked with. */
    "CREATE TABLE marks ("
    "  mark BLOB PRIMARY KEY, height INTEGER NOT NULL, note BLOB NOT NULL) WITHOUT ROWID;"

    /* A note that was refused gets the same answer until it expires. */
    "CREATE TABLE refusals ("
    "  note BLOB PRIMARY KEY, reason TEXT NOT NULL, expires INTEGER NOT NULL) WITHOUT ROWID;"
    "CREATE INDEX refusals_by_expiry ON refusals (expires);"

    /* Each xout that has neither xdone nor xundo, and our net sales to each circle. */
    "CREATE TABLE open_legs ("
    "  note BLOB NOT NULL UNIQUE, circle BLOB NOT NULL, height INTEGER NOT NULL,"
    "  at INTEGER NOT NULL, amount INTEGER NOT NULL, event TEXT NOT NULL);"
    "CREATE INDEX open_legs_by_circle ON open_legs (circle);"
    "CREATE TABLE trade (circle BLOB PRIMARY KEY, net INTEGER NOT NULL) WITHOUT ROWID;"

    "CREATE TABLE seals ("
    "  day INTEGER PRIMARY KEY, digest BLOB NOT NULL, until INTEGER NOT NULL,"
    "  last_height INTEGER NOT NULL);"
    "CREATE TABLE rates ("
    "  currency TEXT PRIMARY KEY, ppm INTEGER NOT NULL, published_at INTEGER NOT NULL);"

    /* Every event that is published and isn't one of our blocks. */
    "CREATE TABLE notices ("
    "  number INTEGER PRIMARY KEY AUTOINCREMENT, id BLOB NOT NULL UNIQUE, kind INTEGER NOT NULL,"
    "  ours INTEGER NOT NULL, at INTEGER NOT NULL, event TEXT NOT NULL);"
    "CREATE INDEX notices_by_kind ON notices (kind, ours);"

    /* Up to where each relay was seen to hold everything. */
    "CREATE TABLE relays ("
    "  url TEXT PRIMARY KEY, blocks INTEGER NOT NULL DEFAULT 0,"
    "  notices INTEGER NOT NULL DEFAULT 0, fault INTEGER NOT NULL DEFAULT 0);";

const char operator_schema_1[] =
    "CREATE TABLE applicants (key BLOB NOT NULL UNIQUE, asked_at INTEGER NOT NULL);"

    /*
     * `key` is who used it. An imported one has the old `balance`, of which `carried` has come
     * over by payments with the clearing member.
     */
    "CREATE TABLE invitations ("
    "  token BLOB NOT NULL UNIQUE, name TEXT NOT NULL, credit INTEGER, key BLOB,"
    "  balance INTEGER, carried INTEGER NOT NULL DEFAULT 0, ref TEXT UNIQUE);"
    "CREATE INDEX invitations_by_key ON invitations (key);"
    "CREATE INDEX payouts ON invitations (key) WHERE key IS NOT NULL AND carried = 0"
    "  AND balance > 0;"
    "CREATE TABLE clearing (key BLOB PRIMARY KEY);"

    /* What commands ask of the process that signs. `outcome` is an error's name once it is done. */
    "CREATE TABLE instructions ("
    "  number INTEGER PRIMARY KEY AUTOINCREMENT, type INTEGER NOT NULL, key BLOB, credit INTEGER,"
    "  url TEXT, operator TEXT, taken INTEGER NOT NULL DEFAULT 0,"
    "  outcome TEXT, message TEXT, height INTEGER, final INTEGER);"

    /* What that process last said of itself: `trouble` names why it doesn't sign. */
    "CREATE TABLE health ("
    "  one INTEGER PRIMARY KEY, signing INTEGER NOT NULL, trouble TEXT NOT NULL,"
    "  message TEXT NOT NULL);";
