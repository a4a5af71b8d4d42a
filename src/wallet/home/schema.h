/* The tables of a home's database. */
#pragma once

#include "store/db.h"

/* Opens the file, or ":memory:", with every step of the schema applied. */
MUST_USE struct db *schema_open(const char *path, struct error *error);

/* Steps that stand in files of their own. */
extern const char market_schema_2[];
