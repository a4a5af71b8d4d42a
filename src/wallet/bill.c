#include "wallet/bill.h"

/* `amount` and `expires` are 0 for none. */
const char bill_schema_1[] =
    "CREATE TABLE requests ("
    "  request INTEGER PRIMARY KEY, ref TEXT NOT NULL UNIQUE, amount INTEGER NOT NULL,"
    "  expires INTEGER NOT NULL, memo TEXT NOT NULL, is_sale INTEGER NOT NULL,"
    "  created_at INTEGER NOT NULL);"
    "CREATE INDEX requests_with_memos ON requests (memo, ref) WHERE memo != '';";
