#include "node/sync/schema.h"

const char copies_schema_2[] =
    "DROP TABLE health;"

    /* The lowest height that the relay is known to have lost, or 0. */
    "ALTER TABLE relays ADD COLUMN lacking INTEGER NOT NULL DEFAULT 0;"

    /* The notice that is a member's newest profile or home. */
    "CREATE TABLE names ("
    "  key BLOB NOT NULL, kind INTEGER NOT NULL, notice INTEGER NOT NULL,"
    "  PRIMARY KEY (key, kind)) WITHOUT ROWID;"

    /* The sums of each relay's samples, by the day in UTC. */
    "CREATE TABLE relay_days ("
    "  url TEXT NOT NULL, day INTEGER NOT NULL, calls INTEGER NOT NULL, answered INTEGER NOT NULL,"
    "  asked INTEGER NOT NULL, held INTEGER NOT NULL, round_trip_ms INTEGER NOT NULL,"
    "  PRIMARY KEY (url, day)) WITHOUT ROWID;";
