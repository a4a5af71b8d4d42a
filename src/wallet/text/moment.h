/* Moments as people type and read them, in this machine's time zone. */
#pragma once

#include "wallet/text/phrase.h"

enum {
    MOMENT_AHEAD_MAX_S = 366 * SECONDS_PER_DAY
};

/*
 * Reads a moment to come: ISO 8601 ("2026-12-24T14:30", perhaps with seconds and an offset), the
 * next time that a clock shows "14:30", or a delay ("+20m", "+2h"). The present minute is `now`.
 */
MUST_USE bool moment_from_typed(int64_t *at, const char *typed, int64_t now, struct error *error);

/* "24 Dec 2026 14:30 CET": with the zone, since a signing box often has none set. */
struct phrase moment_phrase(int64_t at);

/* Whether its year has four digits, so that moment_phrase() tells the truth about it. */
bool moment_is_showable(int64_t at);
