/* The files are TZif (RFC 8536): a list of changes, and then a POSIX rule for all later years. */
#include "base/zone.h"

#include "base/character.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

#include <time.h>

#define ZONE_FOLDER "/usr/share/zoneinfo/"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum {
    FILE_SIZE_MAX = 1 << 20,
    HEADER_SIZE = 44,
    COUNTS_START = 20,
    TYPE_SIZE = 6,
    DAYS_PER_WEEK = 7,
    LAST_WEEK = 5,
    USUAL_CHANGE_HOUR = 2,
    RULE_NUMBER_MAX = 167,
};

/* The counts of a header, in their order. */
enum count {
    UTC_FLAGS,
    STANDARD_FLAGS,
    LEAP_SECONDS,
    CHANGES,
    TYPES,
    NAME_BYTES,
    COUNT_COUNT
};

struct change {
    int64_t at;
    int64_t offset; /* from then on */
};

/* Such as "the last Sunday of March at 2:00". */
struct yearly {
    int month;
    int week;
    int weekday;
    int64_t time;
};

struct zone {
    int64_t first_offset;
    struct change *changes;
    size_t change_count;
    bool has_summer; /* after the last change, by the rule below */
    int64_t winter_offset;
    int64_t summer_offset;
    struct yearly summer_start;
    struct yearly summer_end;
};

void zone_free(struct zone *zone)
{
    if (zone)
        free(zone->changes);
    free(zone);
}

static bool skip(const char **rule, char wanted)
{
    bool found = **rule == wanted;
    *rule += found;
    return found;
}

static void skip_name(const char **rule)
{
    if (skip(rule, '<'))
        *rule += strcspn(*rule, ">");
    else
        *rule += strspn(*rule, LETTERS);
    skip(rule, '>');
}

static int take_number(const char **rule)
{
    int number = 0;
    for (; is_digit(**rule) && number <= RULE_NUMBER_MAX; (*rule)++)
        number = number * 10 + (**rule - '0');
    return number;
}

static int64_t take_time(const char **rule)
{
    bool negative = !skip(rule, '+') && skip(rule, '-');
    int64_t seconds = (int64_t)take_number(rule) * SECONDS_PER_HOUR;
    for (int64_t unit = SECONDS_PER_MINUTE; unit > 0 && skip(rule, ':'); unit /= SECONDS_PER_MINUTE)
        seconds += take_number(rule) * unit;
    return negative ? -seconds : seconds;
}

static bool take_yearly(struct yearly *yearly, const char **rule)
{
    if (!skip(rule, ',') || !skip(rule, 'M'))
        return false;
    yearly->month = take_number(rule);
    yearly->week = skip(rule, '.') ? take_number(rule) : 0;
    yearly->weekday = skip(rule, '.') ? take_number(rule) : 0;
    yearly->time =
        skip(rule, '/') ? take_time(rule) : (int64_t)USUAL_CHANGE_HOUR * SECONDS_PER_HOUR;
    return yearly->week > 0;
}

/* Such as "CET-1CEST,M3.5.0,M10.5.0/3". With any other, the last change holds for ever. */
static void read_rule(struct zone *zone, const char *rule)
{
    skip_name(&rule);
    zone->winter_offset = -take_time(&rule);
    skip_name(&rule);
    zone->summer_offset = *rule == ',' ? zone->winter_offset + SECONDS_PER_HOUR : -take_time(&rule);
    zone->has_summer =
        take_yearly(&zone->summer_start, &rule) && take_yearly(&zone->summer_end, &rule);
}

static int64_t signed_at(const uint8_t *bytes, size_t size)
{
    uint64_t value = bytes[0] > INT8_MAX ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return (int64_t)value;
}

/* Reads the header at `start`. Returns where its data ends, or 0 if the file lacks any of it. */
static size_t read_header(size_t *counts, const struct buf *file, size_t start, size_t time_size)
{
    if (file->length < start + HEADER_SIZE || !text_starts_with(file->data + start, "TZif"))
        return 0;
    const uint8_t *bytes = (const uint8_t *)file->data + start + COUNTS_START;
    for (size_t i = 0; i < COUNT_COUNT; i++) {
        int64_t count = signed_at(bytes + i * sizeof(int32_t), sizeof(int32_t));
        if (count < 0 || count > FILE_SIZE_MAX)
            return 0;
        counts[i] = (size_t)count;
    }
    size_t end = start + HEADER_SIZE + counts[CHANGES] * (time_size + 1) +
                 counts[TYPES] * TYPE_SIZE + counts[NAME_BYTES] + counts[UTC_FLAGS] +
                 counts[STANDARD_FLAGS] + counts[LEAP_SECONDS] * (time_size + sizeof(int32_t));
    return end < file->length && counts[TYPES] > 0 ? end : 0;
}

/* The data comes twice, and the second time with 64-bit times. */
static bool read_file(struct zone *zone, const struct buf *file)
{
    size_t counts[COUNT_COUNT];
    size_t second = read_header(counts, file, 0, sizeof(int32_t));
    size_t end = second ? read_header(counts, file, second, sizeof(int64_t)) : 0;
    if (!end)
        return false;
    const uint8_t *times = (const uint8_t *)file->data + second + HEADER_SIZE;
    const uint8_t *indexes = times + counts[CHANGES] * sizeof(int64_t);
    const uint8_t *types = indexes + counts[CHANGES];
    zone->first_offset = signed_at(types, sizeof(int32_t));
    for (size_t i = 0; i < counts[CHANGES]; i++) {
        if (indexes[i] >= counts[TYPES])
            return false;
        struct change change = {signed_at(times + i * sizeof(int64_t), sizeof(int64_t)),
                                signed_at(types + (size_t)indexes[i] * TYPE_SIZE, sizeof(int32_t))};
        ARRAY_PUSH(zone->changes, zone->change_count, change);
    }
    read_rule(zone, file->data + end + 1);
    return true;
}

struct zone *zone_load(const char *name, struct error *error)
{
    OWNED(zone) *zone = xcalloc(1, sizeof *zone);
    if (strcmp(name, "UTC") == 0)
        return TAKE(zone);
    /* With no dot in the name, the path can't leave the folder. */
    AUTO_FREE char *path = xasprintf(ZONE_FOLDER "%s", name);
    SCOPED(buf) file = {0};
    if (!name[strspn(name, LETTERS DIGITS "/_+-")] && file_read(path, FILE_SIZE_MAX, &file, NULL) &&
        read_file(zone, &file))
        return TAKE(zone);
    AUTO_FREE char *shown = text_safe(name);
    error_setf(error, ERROR_BAD_TIME,
               _("This system doesn't know the time zone \"%s\". Zones are named like "
                 "Europe/Ljubljana, and come with the package tzdata."),
               shown);
    return NULL;
}

/* When the clocks show that time in that year, as if they showed UTC. */
static int64_t shown_at(const struct yearly *yearly, int year)
{
    bool from_end = yearly->week == LAST_WEEK;
    /* The week starts seven days before the next month, or so many weeks into this one. */
    struct tm date = {.tm_year = year,
                      .tm_mon = from_end ? yearly->month : yearly->month - 1,
                      .tm_mday = 1 + DAYS_PER_WEEK * (from_end ? -1 : yearly->week - 1)};
    int64_t week_start = timegm(&date);
    int64_t days = (yearly->weekday + DAYS_PER_WEEK - date.tm_wday) % DAYS_PER_WEEK;
    return week_start + days * SECONDS_PER_DAY + yearly->time;
}

static int64_t offset_by_rule(const struct zone *zone, int64_t at)
{
    struct tm date;
    if (!gmtime_r(&(time_t){at}, &date))
        return zone->winter_offset;
    int64_t start = shown_at(&zone->summer_start, date.tm_year) - zone->winter_offset;
    int64_t end = shown_at(&zone->summer_end, date.tm_year) - zone->summer_offset;
    bool summer = start < end ? start <= at && at < end : start <= at || at < end;
    return summer ? zone->summer_offset : zone->winter_offset;
}

int64_t zone_offset(const struct zone *zone, int64_t at)
{
    size_t past = zone->change_count;
    while (past > 0 && zone->changes[past - 1].at > at)
        past--;
    if (past == zone->change_count && zone->has_summer)
        return offset_by_rule(zone, at);
    return past > 0 ? zone->changes[past - 1].offset : zone->first_offset;
}

char *zone_database_version(void)
{
    static const char prefix[] = "# version ";
    SCOPED(buf) file = {0};
    if (!file_read(ZONE_FOLDER "tzdata.zi", FILE_SIZE_MAX, &file, NULL) ||
        !text_starts_with(buf_text(&file), prefix))
        return xstrdup("unknown");
    const char *version = file.data + strlen(prefix);
    return xstrndup(version, strspn(version, LETTERS DIGITS));
}
