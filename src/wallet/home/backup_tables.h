/* The rows of the home's tables that a backup holds, as JSON. Failures are also the database's. */
#pragma once

#include "base/buf.h"
#include "store/db.h"

/* Writes a member for each table into an object that is open. */
void backup_tables_write(struct buf *out, struct db *db);

/* Inserts the rows that aren't there, within the caller's transaction. False if one is damaged. */
MUST_USE bool backup_tables_restore(struct db *db, const cJSON *json);
