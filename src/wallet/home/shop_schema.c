#include "wallet/home/shop_schema.h"

/* `seq` is an entry's number, which is the same in every home of the key. */
const char shop_schema_2[] =
    /* Entries above `seq` no longer pay the request. */
    "CREATE TABLE cancellations (ref TEXT PRIMARY KEY, seq INTEGER NOT NULL) WITHOUT ROWID;"

    /* Payments that the user has said to be for a request. */
    "CREATE TABLE matches (seq INTEGER PRIMARY KEY, ref TEXT NOT NULL);"
    "CREATE INDEX matches_by_ref ON matches (ref);"
    "CREATE INDEX requests_by_time ON requests (created_at);"

    /* An entry's own category comes before that of its other party, who is named as in contacts. */
    "CREATE TABLE categories (seq INTEGER PRIMARY KEY, category TEXT NOT NULL);"
    "CREATE TABLE party_categories ("
    "  circle BLOB NOT NULL, account TEXT NOT NULL, category TEXT NOT NULL,"
    "  PRIMARY KEY (circle, account)) WITHOUT ROWID;"

    /* Days count from 1970. `max` and `last` are 0 for none. Turns below `skipped` aren't due. */
    "CREATE TABLE standing_orders ("
    "  folded TEXT PRIMARY KEY, name TEXT NOT NULL, link TEXT NOT NULL, price INTEGER NOT NULL,"
    "  currency TEXT NOT NULL, max INTEGER NOT NULL, is_weekly INTEGER NOT NULL,"
    "  first INTEGER NOT NULL, last INTEGER NOT NULL, skipped INTEGER NOT NULL) WITHOUT ROWID;";
