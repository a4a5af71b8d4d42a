#include "wallet/history/period.h"

#include "base/i18n.h"

bool calendar_load(struct calendar *calendar, struct wallet *wallet, struct error *error)
{
    const struct office *office = wallet_office(wallet);
    if (!office)
        return failf(error, ERROR_INCOMPLETE,
                     _("This home hasn't read its circle yet. Run it once with a network."));
    *calendar = (struct calendar){zone_load(office->tz, error), office->morning};
    return calendar->zone != NULL;
}

void calendar_clear(struct calendar *calendar)
{
    if (calendar->zone)
        zone_free(TAKE(calendar->zone));
}

struct day calendar_day(const struct calendar *calendar, int64_t at)
{
    return day_of(calendar->zone, calendar->morning, at);
}

struct day calendar_today(struct wallet *wallet)
{
    SCOPED(calendar) calendar = {0};
    if (!calendar_load(&calendar, wallet, NULL))
        return (struct day){clock_now() / SECONDS_PER_DAY};
    return calendar_day(&calendar, clock_now());
}

struct interval calendar_interval(const struct calendar *calendar, struct period period)
{
    struct day after = {period.last.number + 1};
    return (struct interval){
        .from = period.has_first ? day_start(calendar->zone, calendar->morning, period.first) : 0,
        .until = period.has_last ? day_start(calendar->zone, calendar->morning, after) : NEVER,
    };
}

struct phrase period_text(struct period period)
{
    if (!period.has_first && !period.has_last)
        return (struct phrase){""};
    return phrase_format("%s..%s", period.has_first ? day_text(period.first).text : "",
                         period.has_last ? day_text(period.last).text : "");
}

struct phrase period_phrase(struct period period)
{
    if (!period.has_first && !period.has_last)
        return phrase_of(_("all time"));
    if (!period.has_first)
        return phrase_format(_("up to %s"), day_text(period.last).text);
    if (!period.has_last)
        return phrase_format(_("from %s on"), day_text(period.first).text);
    if (period.first.number == period.last.number)
        return phrase_of(day_text(period.first).text);
    return phrase_format(_("from %s to %s"), day_text(period.first).text,
                         day_text(period.last).text);
}
