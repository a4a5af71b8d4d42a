/* A state's traces in a database, the same for a node, an audit and a wallet. */
#pragma once

#include "core/rules/state.h"
#include "store/db.h"

/* A step of version 2, for the schema of a database that keeps one state's. */
extern const char traces_schema_2[];

/* Failures are the database's: see db.h. What was judged after one must not be committed. */
struct archive traces_archive(struct db *db);
void traces_store(struct db *db, const struct trace_set *traces);
