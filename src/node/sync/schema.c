#include "node/home/schema.h"

const char copies_schema_2[] =
    "DROP TABLE health;"

    /* The lowest height that the relay is known to have lost, or 0. */
    "ALTER TABLE relays ADD COLUMN lacking INTEGER NOT NULL DEFAULT 0;"

    /* The notice that is a member's newest profile or home. */
    "CREATE TABLE names ("
    "  key BLOB NOT NULL, kind INTEGER NOT NULL, notice INTEGER NOT NULL,"
    "  PRIMARY KEY (key, kind)) WITHOUT ROWID;"

    /* So that a comparison with a relay needn't read the blocks. `id` is hex. */
    "CREATE TABLE block_ids ("
    "  at INTEGER NOT NULL, height INTEGER NOT NULL, id TEXT NOT NULL,"
    "  PRIMARY KEY (at, height)) WITHOUT ROWID;"
    "INSERT INTO block_ids SELECT at, height, json_extract(event, '$.id') FROM blocks;"
    "CREATE TRIGGER block_added AFTER INSERT ON blocks BEGIN"
    "  INSERT INTO block_ids VALUES (new.at, new.height, json_extract(new.event, '$.id'));"
    "END;";
