#include "wallet/home/schema.h"

#include "reader/sample/tally.h"
#include "store/evidence.h"
#include "wallet/airgap/prepare.h"
#include "wallet/airgap/signing_log.h"
#include "wallet/people/people.h"
#include "wallet/shop/requests.h"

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

static const struct migration migrations[] = {
    {1, evidence_schema_1}, {1, wallet_schema_1},      {1, people_schema_1}, {1, request_schema_1},
    {1, prepare_schema_1},  {1, signing_log_schema_1}, {2, tally_schema_2},
};

struct db *schema_open(const char *path, struct error *error)
{
    return db_open(path, migrations, ARRAY_LEN(migrations), error);
}
