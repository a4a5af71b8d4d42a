#include "wallet/home/schema.h"

#include "reader/sample/tally.h"
#include "store/decided.h"
#include "store/evidence.h"
#include "store/state_rows.h"
#include "wallet/home/shop_schema.h"

static const char wallet_schema_1[] =
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;"

    /*
     * `event` is the signed note; the five columns after it repeat it, for searching. `price` is
     * what was asked for, or 0. `status` and `settled_at` are 0 until the payment has ended.
     */
    "CREATE TABLE payments ("
    "  payment INTEGER PRIMARY KEY, note BLOB NOT NULL UNIQUE, event TEXT NOT NULL,"
    "  salt BLOB NOT NULL, receiver BLOB NOT NULL, to_circle BLOB NOT NULL,"
    "  amount INTEGER NOT NULL, to_amount INTEGER NOT NULL, price INTEGER NOT NULL,"
    "  quote TEXT, token TEXT, stored_at INTEGER NOT NULL, reason TEXT,"
    "  status INTEGER NOT NULL DEFAULT 0, settled_at INTEGER NOT NULL DEFAULT 0);"
    "CREATE INDEX payments_by_salt ON payments (salt);"
    "CREATE INDEX payments_by_receiver ON payments (receiver);"
    "CREATE INDEX open_payments ON payments (payment) WHERE status = 0;"

    /* The user's own words about any note, safe to show. */
    "CREATE TABLE memos (note BLOB PRIMARY KEY, text TEXT NOT NULL) WITHOUT ROWID;";

/* In both, `circle` is a circle's id and `account` a key in hex, as in `entries`. */
static const char people_schema_1[] =
    /* `known_as` is the first attested name that was seen since the contact was saved. */
    "CREATE TABLE contacts ("
    "  circle BLOB NOT NULL, account TEXT NOT NULL, name TEXT NOT NULL, link TEXT NOT NULL,"
    "  known_as TEXT NOT NULL, folded TEXT NOT NULL, words TEXT NOT NULL, likeness TEXT NOT NULL,"
    "  PRIMARY KEY (circle, account)) WITHOUT ROWID;"
    "CREATE INDEX contacts_by_likeness ON contacts (likeness);"

    /*
     * Each key that was met or sought. `named_at` is its profile's time; `last_seq` its last entry.
     */
    "CREATE TABLE members ("
    "  circle BLOB NOT NULL, account TEXT NOT NULL, name TEXT NOT NULL DEFAULT '',"
    "  words TEXT NOT NULL DEFAULT '', likeness TEXT NOT NULL DEFAULT '',"
    "  named_at INTEGER NOT NULL DEFAULT 0, last_seq INTEGER NOT NULL DEFAULT 0,"
    "  is_asked INTEGER NOT NULL DEFAULT 0,"
    "  PRIMARY KEY (circle, account)) WITHOUT ROWID;"
    "CREATE INDEX members_by_likeness ON members (likeness);"
    "CREATE INDEX members_by_use ON members (last_seq DESC, words);";

/* `amount` and `expires` are 0 for none. */
static const char request_schema_1[] =
    "CREATE TABLE requests ("
    "  request INTEGER PRIMARY KEY, ref TEXT NOT NULL UNIQUE, amount INTEGER NOT NULL,"
    "  expires INTEGER NOT NULL, memo TEXT NOT NULL, is_sale INTEGER NOT NULL,"
    "  created_at INTEGER NOT NULL);"
    "CREATE INDEX requests_with_memos ON requests (memo, ref) WHERE memo != '';";

static const char prepare_schema_1[] =
    /* Tokens and memos aren't signed, so the box couldn't vouch for them: they stay here. */
    "CREATE TABLE prepared ("
    "  note BLOB PRIMARY KEY, number INTEGER NOT NULL, price INTEGER NOT NULL,"
    "  token TEXT NOT NULL, memo TEXT NOT NULL, quote TEXT, starts INTEGER NOT NULL);";

static const char signing_log_schema_1[] =
    /* Rows are never deleted. The last four columns are a note's. */
    "CREATE TABLE logbook ("
    "  entry INTEGER PRIMARY KEY, id BLOB NOT NULL UNIQUE, kind INTEGER NOT NULL,"
    "  signed_at INTEGER NOT NULL, starts INTEGER NOT NULL,"
    "  salt BLOB, receiver BLOB, circle BLOB, amount INTEGER);"
    "CREATE INDEX logbook_by_salt ON logbook (salt);"
    "CREATE INDEX logbook_by_receiver ON logbook (receiver, amount);";

static const char heart_schema_2[] =
    /* One row: the last block that `traces` follow from, and the last that they were whole at. */
    "CREATE TABLE heart ("
    "  one INTEGER PRIMARY KEY, height INTEGER NOT NULL, digest BLOB NOT NULL,"
    "  whole_height INTEGER NOT NULL, whole_at INTEGER NOT NULL);"

    "CREATE TABLE titles (project BLOB PRIMARY KEY, text TEXT NOT NULL) WITHOUT ROWID;"

    /*
     * What this home has signed or sent. Acts that differ only in their dates have one likeness.
     * `stored_at` is when the home learned of the booking, and 0 until then.
     */
    "CREATE TABLE acts ("
    "  id BLOB NOT NULL UNIQUE, event TEXT NOT NULL, likeness BLOB NOT NULL, salt BLOB,"
    "  stored_at INTEGER NOT NULL);"
    "CREATE INDEX acts_by_likeness ON acts (likeness);"
    "CREATE INDEX acts_by_salt ON acts (salt);"

    /* Recoveries that wait on the relays, and the votes on them. */
    "CREATE TABLE recovery_acts ("
    "  id BLOB PRIMARY KEY, recovery BLOB NOT NULL, height INTEGER NOT NULL,"
    "  created_at INTEGER NOT NULL, event TEXT NOT NULL);"

    /* The tokens of a steward's invitations, and whom they were meant for. */
    "CREATE TABLE invitations ("
    "  invite BLOB PRIMARY KEY, token BLOB NOT NULL, name TEXT NOT NULL) WITHOUT ROWID;";

static const struct migration migrations[] = {
    {1, evidence_schema_1}, {1, wallet_schema_1},      {1, people_schema_1}, {1, request_schema_1},
    {1, prepare_schema_1},  {1, signing_log_schema_1}, {2, tally_schema_2},  {2, market_schema_2},
    {2, traces_schema_2},   {2, decided_schema_2},     {2, heart_schema_2},  {2, shop_schema_2},
};

struct db *schema_open(const char *path, struct error *error)
{
    return db_open(path, migrations, ARRAY_LEN(migrations), error);
}
