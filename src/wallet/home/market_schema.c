#include "wallet/home/schema.h"

/* A `circle` is a circle's id, and people are keys in hex, as in `members`. */
const char market_schema_2[] =
    /* When a relay was last read to its end on a topic, by this machine's clock. */
    "CREATE TABLE harvests ("
    "  circle BLOB NOT NULL, topic TEXT NOT NULL, relay TEXT NOT NULL, read_at INTEGER NOT NULL,"
    "  PRIMARY KEY (circle, topic, relay)) WITHOUT ROWID;"

    /* Whether those who list or write were members at `height`, which is 0 until it is proven. */
    "CREATE TABLE roll ("
    "  account TEXT NOT NULL, circle BLOB NOT NULL, height INTEGER NOT NULL DEFAULT 0,"
    "  is_member INTEGER NOT NULL DEFAULT 0, asked_name_at INTEGER NOT NULL DEFAULT 0,"
    "  PRIMARY KEY (account, circle)) WITHOUT ROWID;"

    /* The circles on the signpost, and the rates at which this home would pay into others. */
    "CREATE TABLE partners (circle BLOB PRIMARY KEY, link TEXT NOT NULL) WITHOUT ROWID;"
    "CREATE TABLE exchanges ("
    "  circle BLOB PRIMARY KEY, from_ppm INTEGER NOT NULL, to_ppm INTEGER NOT NULL) WITHOUT ROWID;"

    /* A member's own description, and what the ledger proved of them at `height`. */
    "CREATE TABLE portraits ("
    "  circle BLOB NOT NULL, account TEXT NOT NULL, about TEXT NOT NULL DEFAULT '',"
    "  joined_in INTEGER NOT NULL DEFAULT 0, height INTEGER NOT NULL DEFAULT 0,"
    "  is_member INTEGER, balance INTEGER, since INTEGER, payers INTEGER, is_whole INTEGER,"
    "  PRIMARY KEY (circle, account)) WITHOUT ROWID;"

    /* The newest version of each address. One that is gone has expired at 0, and has no `event`. */
    "CREATE TABLE listings ("
    "  listing INTEGER PRIMARY KEY, author TEXT NOT NULL, id TEXT NOT NULL,"
    "  version BLOB NOT NULL, created_at INTEGER NOT NULL, expires INTEGER NOT NULL,"
    "  circle BLOB, is_want INTEGER, published_at INTEGER, folded TEXT, event TEXT,"
    "  UNIQUE (author, id));"
    "CREATE INDEX listings_by_age ON listings (published_at);"

    /* Each wrap that was met. All but its id is kept only until it is opened. */
    "CREATE TABLE wraps (id BLOB NOT NULL UNIQUE, at INTEGER, size INTEGER, event TEXT);"
    "CREATE INDEX sealed_wraps ON wraps (at, size) WHERE event IS NOT NULL;"

    /* `other` is whom it is from or to; `copies` is NULL but for one that this home sends. */
    "CREATE TABLE letters ("
    "  letter INTEGER PRIMARY KEY, id BLOB NOT NULL UNIQUE, author BLOB NOT NULL,"
    "  other TEXT NOT NULL, at INTEGER NOT NULL, note BLOB, is_bill INTEGER NOT NULL,"
    "  is_read INTEGER NOT NULL, copies INTEGER, text TEXT NOT NULL);"
    "CREATE INDEX letters_by_other ON letters (other, at, author, is_read);"
    "CREATE INDEX letters_by_note ON letters (note) WHERE note IS NOT NULL;"
    "CREATE INDEX unread_letters ON letters (other) WHERE NOT is_read;"
    "CREATE INDEX bill_letters ON letters (at) WHERE is_bill;"

    /* Seals that no relay holds yet. `link` names the receiver, and the circle to leave it in. */
    "CREATE TABLE outbox ("
    "  item INTEGER PRIMARY KEY, letter BLOB NOT NULL, link TEXT NOT NULL, circle BLOB NOT NULL,"
    "  seal TEXT NOT NULL, UNIQUE (letter, link));"

    "CREATE TABLE blocked (account TEXT PRIMARY KEY) WITHOUT ROWID;"

    /* Whom a request was sent to, in which message, and for which row of a spreadsheet. */
    "CREATE TABLE billed ("
    "  ref TEXT PRIMARY KEY, circle BLOB NOT NULL, account TEXT NOT NULL,"
    "  letter BLOB NOT NULL, mark BLOB UNIQUE) WITHOUT ROWID;";
