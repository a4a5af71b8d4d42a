#include "formats/period_typed.h"

#include "base/clock.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

#include <strings.h>
#include <time.h>

enum {
    YEAR_LENGTH = 4,
    MONTH_LENGTH = 7, /* also of 2026-Q4 */
};

/* `month` counts from January, and may lie outside the year. */
static struct day first_of_month(int years_since_1900, int month)
{
    struct tm date = {.tm_year = years_since_1900, .tm_mon = month, .tm_mday = 1};
    return (struct day){timegm(&date) / SECONDS_PER_DAY};
}

struct period period_around(struct day day, enum period_unit unit, int back)
{
    struct tm date;
    if (unit == PERIOD_DAY || !gmtime_r(&(time_t){day.number * SECONDS_PER_DAY}, &date))
        return (struct period){true, true, {day.number - back}, {day.number - back}};
    int months = (int)unit;
    int first = (date.tm_mon / months - back) * months;
    return (struct period){true,
                           true,
                           first_of_month(date.tm_year, first),
                           {first_of_month(date.tm_year, first + months).number - 1}};
}

/* A day within the text's period as YYYY-MM-DD, if it is well-formed. */
static char *some_day_of(const char *text, enum period_unit *unit)
{
    size_t length = strlen(text);
    if (length == YEAR_LENGTH) {
        *unit = PERIOD_YEAR;
        return xasprintf("%s-01-01", text);
    }
    if (length != MONTH_LENGTH) {
        *unit = PERIOD_DAY;
        return xstrdup(text);
    }
    const char *part = text + YEAR_LENGTH + 1;
    *unit = strchr("Qq", part[0]) && strchr("1234", part[1]) ? PERIOD_QUARTER : PERIOD_MONTH;
    if (*unit == PERIOD_MONTH)
        return xasprintf("%s-01", text);
    return xasprintf("%.*s%02d-01", YEAR_LENGTH + 1, text, (part[1] - '0') * PERIOD_QUARTER);
}

/* In English, or in the user's language. */
static bool is_word(const char *text, const char *word)
{
    AUTO_FREE char *folded = text_folded(text);
    AUTO_FREE char *translated = text_folded(_(word));
    return strcasecmp(text, word) == 0 || text_equal(folded, translated);
}

static bool parse_one(struct period *period, const char *text, struct day today,
                      struct error *error)
{
    AUTO_FREE char *trimmed = text_trimmed(text ? text : "");
    *period = (struct period){0};
    if (!*trimmed)
        return true;
    bool is_yesterday = is_word(trimmed, N_("Yesterday"));
    if (is_yesterday || is_word(trimmed, N_("Today"))) {
        *period = period_around(today, PERIOD_DAY, is_yesterday);
        return true;
    }
    enum period_unit unit;
    AUTO_FREE char *within = some_day_of(trimmed, &unit);
    struct day day;
    if (!day_parse(&day, within))
        return failf(error, ERROR_BAD_TIME,
                     _("\"%.40s\" is no day or period. Write it like 2026-12-24, 2026-12, 2026-Q4 "
                       "or 2026."),
                     trimmed);
    *period = period_around(day, unit, 0);
    return true;
}

bool period_between(struct period *period, const char *first, const char *last, struct day today,
                    struct error *error)
{
    struct period start;
    struct period end;
    if (!parse_one(&start, first, today, error) || !parse_one(&end, last, today, error))
        return false;
    if (start.has_first && end.has_last && start.first.number > end.last.number)
        return failf(error, ERROR_BAD_TIME, _("The period ends before it starts. Swap its days."));
    *period = (struct period){start.has_first, end.has_last, start.first, end.last};
    return true;
}

bool period_parse(struct period *period, const char *text, struct day today, struct error *error)
{
    const char *dots = strstr(text, "..");
    AUTO_FREE char *first = dots ? xstrndup(text, (size_t)(dots - text)) : xstrdup(text);
    return period_between(period, first, dots ? dots + strlen("..") : text, today, error);
}
