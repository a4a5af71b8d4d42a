/* A circle's days, which start at its morning in its zone. */
#pragma once

#include "base/zone.h"

/* Counted from 1970-01-01, so the next day is `number + 1`. */
struct day {
    int64_t number;
};

/* Returned by value, and lasts until the end of the statement. */
struct day_text {
    char text[32];
};

/* Takes exactly YYYY-MM-DD, from 1970 on. `text` may be NULL, which fails. */
MUST_USE bool day_parse(struct day *day, const char *text);
struct day_text day_text(struct day day);

/* The day's first second. It ends where the next starts, which is not always 24 hours later. */
int64_t day_start(const struct zone *zone, int morning, struct day day);

/* The day that holds this moment. */
struct day day_of(const struct zone *zone, int morning, int64_t at);
