/* Runs of the circle's days, as statements cover them. */
#pragma once

#include "core/ledger/day.h"
#include "wallet/home/wallet.h"
#include "wallet/text/phrase.h"

/* The home's circle's days, whatever this machine's zone is. Starts as `{0}`. */
struct calendar {
    struct zone *zone;
    int morning;
};

MUST_USE bool calendar_load(struct calendar *calendar, struct wallet *wallet, struct error *error);
void calendar_clear(struct calendar *calendar);

struct day calendar_day(const struct calendar *calendar, int64_t at);

/* The circle's present day; UTC's until the home has read the circle. */
struct day calendar_today(struct wallet *wallet);

/* Both days are included. `{0}` is all time. */
struct period {
    bool has_first;
    bool has_last;
    struct day first;
    struct day last;
};

/* The seconds with from <= at < until. */
struct interval {
    int64_t from;
    int64_t until;
};

#define ALL_TIME ((struct interval){0, NEVER})

struct interval calendar_interval(const struct calendar *calendar, struct period period);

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

/* As period_parse() reads it; empty for all time. */
struct phrase period_text(struct period period);

/* "from 2026-10-01 to 2026-12-31". */
struct phrase period_phrase(struct period period);
