#include "core/ledger/day.h"

#include "base/clock.h"
#include "base/text.h"

#include <time.h>

bool day_parse(struct day *day, const char *text)
{
    struct tm date = {0};
    if (!text || !strptime(text, "%Y-%m-%d", &date))
        return false;
    day->number = timegm(&date) / SECONDS_PER_DAY;
    /* Writing it again refuses the 31st of June and every loose spelling. */
    return day->number >= 0 && text_equal(day_text(*day).text, text);
}

struct day_text day_text(struct day day)
{
    struct day_text written = {0};
    struct tm date;
    if (gmtime_r(&(time_t){day.number * SECONDS_PER_DAY}, &date))
        strftime(written.text, sizeof written.text, "%Y-%m-%d", &date);
    return written;
}

/* The first moment at which the zone's clocks show `shown` or later. */
static int64_t first_moment(const struct zone *zone, int64_t shown)
{
    int64_t by_old_offset = shown - zone_offset(zone, shown - SECONDS_PER_DAY);
    if (by_old_offset + zone_offset(zone, by_old_offset) == shown)
        return by_old_offset;
    int64_t by_new_offset = shown - zone_offset(zone, shown + SECONDS_PER_DAY);
    /* If the clocks jump over that time, the jump lies between the two. */
    int64_t low = by_new_offset;
    int64_t high = max_int64(by_old_offset, by_new_offset);
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (middle + zone_offset(zone, middle) >= shown)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

int64_t day_start(const struct zone *zone, int morning, struct day day)
{
    return first_moment(zone, day.number * SECONDS_PER_DAY + (int64_t)morning * SECONDS_PER_HOUR);
}

struct day day_of(const struct zone *zone, int morning, int64_t at)
{
    struct day day = {(at + zone_offset(zone, at)) / SECONDS_PER_DAY + 1};
    while (day_start(zone, morning, day) > at)
        day.number--;
    return day;
}
