#include "wallet/text/moment.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/day.h"

#include <time.h>

enum {
    DATE_LENGTH = sizeof "2026-12-24" - 1,
    HOURS_PER_DAY = 24,
    DELAY_DIGITS_MAX = 7,
    ZONE_NAME_SIZE = 16,
};

static const char digits[] = "0123456789";

static bool skip(const char **cursor, const char *any_of)
{
    bool found = **cursor && strchr(any_of, **cursor);
    *cursor += found;
    return found;
}

static bool read_digits(const char **cursor, size_t count, int64_t below, int64_t *value)
{
    if (count == 0 || strspn(*cursor, digits) < count)
        return false;
    for (*value = 0; count > 0; count--)
        *value = *value * 10 + (*(*cursor)++ - '0');
    return *value < below;
}

/* H:MM or HH:MM, perhaps with :SS and a fraction, as seconds since midnight. */
static bool read_clock(const char **cursor, int64_t *time)
{
    int64_t hours = 0;
    int64_t minutes = 0;
    int64_t seconds = 0;
    if (!read_digits(cursor, min_size(2, strspn(*cursor, digits)), HOURS_PER_DAY, &hours) ||
        !skip(cursor, ":") || !read_digits(cursor, 2, SECONDS_PER_MINUTE, &minutes))
        return false;
    if (skip(cursor, ":")) {
        if (!read_digits(cursor, 2, SECONDS_PER_MINUTE, &seconds))
            return false;
        if (skip(cursor, ".,"))
            *cursor += strspn(*cursor, digits);
    }
    *time = hours * SECONDS_PER_HOUR + minutes * SECONDS_PER_MINUTE + seconds;
    return true;
}

/* Z, +HH, +HHMM or +HH:MM, to the end of the text. */
static bool read_offset(const char *cursor, int64_t *offset)
{
    *offset = 0;
    skip(&cursor, " ");
    if (skip(&cursor, "Zz"))
        return !*cursor;
    int64_t sign = *cursor == '-' ? -1 : 1;
    int64_t hours = 0;
    int64_t minutes = 0;
    if (!skip(&cursor, "+-") || !read_digits(&cursor, 2, HOURS_PER_DAY, &hours))
        return false;
    if ((skip(&cursor, ":") || *cursor) && !read_digits(&cursor, 2, SECONDS_PER_MINUTE, &minutes))
        return false;
    *offset = sign * (hours * SECONDS_PER_HOUR + minutes * SECONDS_PER_MINUTE);
    return !*cursor;
}

static struct tm local_parts(int64_t at)
{
    struct tm parts = {0};
    localtime_r(&(time_t){at}, &parts);
    return parts;
}

static int64_t offset_at(int64_t at)
{
    return local_parts(at).tm_gmtoff;
}

/* `wall` is what a clock here shows, counted as if that were UTC. */
static bool from_wall_clock(int64_t *at, int64_t wall, struct error *error)
{
    int64_t before = wall - offset_at(wall - SECONDS_PER_DAY);
    int64_t after = wall - offset_at(wall + SECONDS_PER_DAY);
    bool is_before = before + offset_at(before) == wall;
    bool is_after = after + offset_at(after) == wall;
    *at = is_before ? before : after;
    if (before == after || is_before != is_after)
        return true;
    return failf(error, ERROR_BAD_TIME,
                 _("The clocks change then, so that time comes twice or never. Give its date and "
                   "offset, like 2026-10-25T02:30+01:00."));
}

static bool fail_as_unreadable(struct error *error)
{
    return failf(error, ERROR_BAD_TIME,
                 _("That isn't a time. Type it like 14:30, 2026-12-24T14:30 or +20m."));
}

static bool read_delay(int64_t *at, const char *cursor, int64_t now)
{
    int64_t count = 0;
    if (!read_digits(&cursor, min_size(DELAY_DIGITS_MAX, strspn(cursor, digits)), NEVER, &count))
        return false;
    bool in_hours = text_equal(cursor, "h");
    *at = now + count * (in_hours ? SECONDS_PER_HOUR : SECONDS_PER_MINUTE);
    return in_hours || text_equal(cursor, "m") || text_equal(cursor, "min");
}

static bool read_time_of_day(int64_t *at, const char *cursor, int64_t now, struct error *error)
{
    int64_t time = 0;
    if (!read_clock(&cursor, &time) || *cursor)
        return fail_as_unreadable(error);
    int64_t wall_now = now + offset_at(now);
    int64_t wall = wall_now - wall_now % SECONDS_PER_DAY + time;
    if (wall <= wall_now - SECONDS_PER_MINUTE)
        wall += SECONDS_PER_DAY;
    return from_wall_clock(at, wall, error);
}

static bool read_moment(int64_t *at, const char *text, int64_t now, struct error *error)
{
    if (*text == '+')
        return read_delay(at, text + 1, now) || fail_as_unreadable(error);
    AUTO_FREE char *date = xstrndup(text, DATE_LENGTH);
    struct day day;
    if (!day_parse(&day, date))
        return read_time_of_day(at, text, now, error);

    const char *cursor = text + DATE_LENGTH;
    int64_t time = 0;
    int64_t offset = 0;
    if (!skip(&cursor, "Tt ") || !read_clock(&cursor, &time) ||
        (*cursor && !read_offset(cursor, &offset)))
        return fail_as_unreadable(error);
    *at = day.number * SECONDS_PER_DAY + time - offset;
    return *cursor || from_wall_clock(at, *at, error);
}

bool moment_from_typed(int64_t *at, const char *typed, int64_t now, struct error *error)
{
    tzset();
    AUTO_FREE char *text = text_trimmed(typed);
    if (!read_moment(at, text, now, error))
        return false;
    if (*at <= now - SECONDS_PER_MINUTE)
        return failf(error, ERROR_BAD_TIME, _("%s has passed. Give a time to come."),
                     moment_phrase(*at).text);
    if (*at > now + MOMENT_AHEAD_MAX_S)
        return failf(error, ERROR_BAD_TIME,
                     _("A note can be post-dated by a year at most. Check the date."));
    *at = max_int64(*at, now);
    return true;
}

struct phrase moment_phrase(int64_t at)
{
    struct tm parts = local_parts(at);
    char zone[ZONE_NAME_SIZE] = "";
    strftime(zone, sizeof zone, "%Z", &parts);
    return phrase_format("%s %s %s", phrase_date(at).text, phrase_time(at).text, zone);
}

bool moment_is_showable(int64_t at)
{
    static const int64_t year_9999 = INT64_C(253370764800);
    return at >= 0 && at < year_9999;
}
