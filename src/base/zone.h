/* Time zones from the system's database, without the process-wide TZ of localtime(). */
#pragma once

#include "base/error.h"

/* Never changes, so threads may share one. */
struct zone;

/* Loads a zone such as "Europe/Ljubljana". The name may be others' text. "UTC" needs no file. */
MUST_USE struct zone *zone_load(const char *name, struct error *error);
void zone_free(struct zone *zone);
DEFINE_OWNED(zone)

/* The seconds by which the zone's clocks are ahead of UTC at that moment. */
int64_t zone_offset(const struct zone *zone, int64_t at);

/* The database's version, such as "2026a", for the caller to free; "unknown" if it has none. */
MUST_USE char *zone_database_version(void);
