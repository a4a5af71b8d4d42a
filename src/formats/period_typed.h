/* Runs of days, as people type them. */
#pragma once

#include "core/ledger/day.h"

/* Both days are included. `{0}` is all time. */
struct period {
    bool has_first;
    bool has_last;
    struct day first;
    struct day last;
};

/* The values are numbers of months. */
enum period_unit {
    PERIOD_DAY = 0,
    PERIOD_MONTH = 1,
    PERIOD_QUARTER = 3,
    PERIOD_YEAR = 12
};

/* The day, month, quarter or year that holds this day; or the one so many before it. */
struct period period_around(struct day day, enum period_unit unit, int back);

/* Reads 2026, 2026-Q4, 2026-12, 2026-12-24, today, yesterday, or two of them joined by "..". */
MUST_USE bool period_parse(struct period *period, const char *text, struct day today,
                           struct error *error);

/* From the start of one such text to the end of another. Either may be NULL, for no bound. */
MUST_USE bool period_between(struct period *period, const char *first, const char *last,
                             struct day today, struct error *error);
