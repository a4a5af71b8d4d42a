/* Runs of the circle's days, as statements cover them. */
#pragma once

#include "formats/period_typed.h"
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

/* The seconds with from <= at < until. */
struct interval {
    int64_t from;
    int64_t until;
};

#define ALL_TIME ((struct interval){0, NEVER})

struct interval calendar_interval(const struct calendar *calendar, struct period period);

/* As period_parse() reads it; empty for all time. */
struct phrase period_text(struct period period);

/* "from 2026-10-01 to 2026-12-31". */
struct phrase period_phrase(struct period period);
