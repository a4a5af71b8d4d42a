#include "node/trade/ecb.h"

#include "base/clock.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/day.h"

#include <expat.h>

enum {
    PPM_DIGITS = 6,
    WHOLE_DIGITS_MAX = 9,
    DECIMAL = 10,

    /* The bank publishes at 16:00 in Frankfurt, which is this hour of UTC at the earliest. */
    PUBLISHED_HOUR = 14
};

struct ecb_reading {
    XML_Parser parser;
    long long lines_skipped;
    struct quote *rates;
    bool has_day;
    struct day day; /* the newest so far */
    bool is_in_day; /* and its rates are being read */
    bool has_failed;
    struct error *error;
};

/* "1.0850" as 1085000. A seventh decimal rounds, and what is left must be above 0. */
static bool ppm_from_decimal(int64_t *ppm, const char *text)
{
    static const char digits[] = "0123456789";
    size_t whole = strspn(text, digits);
    const char *fraction = text + whole + (text[whole] == '.');
    size_t decimals = strspn(fraction, digits);
    if (whole == 0 || whole > WHOLE_DIGITS_MAX || fraction[decimals] != '\0')
        return false;

    *ppm = 0;
    for (size_t i = 0; i < whole; i++)
        *ppm = *ppm * DECIMAL + (text[i] - '0');
    for (size_t i = 0; i < PPM_DIGITS; i++)
        *ppm = *ppm * DECIMAL + (i < decimals ? fraction[i] - '0' : 0);
    *ppm += decimals > PPM_DIGITS && fraction[PPM_DIGITS] >= '5';
    return *ppm > 0 && *ppm <= AMOUNT_MAX;
}

/* Trimmed, for the caller to free; or NULL. */
static char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (text_equal(attributes[0], name))
            return text_trimmed(attributes[1]);
    return NULL;
}

static long long line_number(const struct ecb_reading *reading)
{
    return reading->lines_skipped + (long long)XML_GetCurrentLineNumber(reading->parser);
}

static bool read_day(struct ecb_reading *reading, const char *text)
{
    struct day day = {clock_now() / SECONDS_PER_DAY};
    if (!text_equal(text, "today") && !day_parse(&day, text))
        return failf(reading->error, ERROR_BAD_FILE,
                     _("Line %lld of the rates has the date \"%s\". Write it like 2026-12-24."),
                     line_number(reading), text);
    reading->is_in_day = !reading->has_day || day.number > reading->day.number;
    if (reading->is_in_day) {
        reading->has_day = true;
        reading->day = day;
        reading->rates->rate_count = 0;
    }
    return true;
}

static bool add_rate(struct ecb_reading *reading, const struct rate *rate)
{
    struct quote *rates = reading->rates;
    bool is_repeat = text_equal(rate->currency.code, "EUR") && rate->ppm != RATE_OF_EURO;
    for (size_t i = 0; i < rates->rate_count; i++)
        is_repeat = is_repeat || currency_equal(&rates->rates[i].currency, &rate->currency);
    if (is_repeat)
        return failf(reading->error, ERROR_BAD_FILE,
                     _("Line %lld of the rates gives %s a second rate. Remove one."),
                     line_number(reading), rate->currency.code);
    if (rates->rate_count == QUOTE_RATES_MAX)
        return failf(reading->error, ERROR_TOO_LARGE,
                     _("The rates list more than %d currencies. Remove some."), QUOTE_RATES_MAX);
    rates->rates[rates->rate_count++] = *rate;
    return true;
}

static bool read_rate(struct ecb_reading *reading, const char *currency, const char *value)
{
    struct rate rate;
    if (!currency_parse(&rate.currency, currency) || !value || !ppm_from_decimal(&rate.ppm, value))
        return failf(reading->error, ERROR_BAD_FILE,
                     _("Line %lld of the rates has no rate like currency=\"USD\" rate=\"1.0850\". "
                       "Correct it, or fetch the file again."),
                     line_number(reading));
    return add_rate(reading, &rate);
}

static void stop(struct ecb_reading *reading)
{
    reading->has_failed = true;
    XML_StopParser(reading->parser, XML_FALSE);
}

static void start_element(void *context, const char *name, const char **attributes)
{
    struct ecb_reading *reading = context;
    const char *colon = strchr(name, ':');
    if (reading->has_failed || !text_equal(colon ? colon + 1 : name, "Cube"))
        return;
    AUTO_FREE char *time = attribute(attributes, "time");
    AUTO_FREE char *currency = attribute(attributes, "currency");
    AUTO_FREE char *rate = attribute(attributes, "rate");
    if ((time && !read_day(reading, time)) ||
        ((currency || rate) && reading->is_in_day && !read_rate(reading, currency, rate)))
        stop(reading);
}

/* The bank's file declares none, and one that does could grow without bound. */
static void start_doctype(void *context, const char *name, const char *system, const char *public,
                          int has_subset)
{
    (void)name;
    (void)system;
    (void)public;
    (void)has_subset;
    struct ecb_reading *reading = context;
    error_setf(reading->error, ERROR_BAD_FILE,
               _("The rates have a DOCTYPE, as a web page does. Give the ECB's "
                 "eurofxref-daily.xml."));
    stop(reading);
}

static bool run_parser(struct ecb_reading *reading, const char *xml, size_t length)
{
    XML_SetUserData(reading->parser, reading);
    XML_SetStartElementHandler(reading->parser, start_element);
    XML_SetStartDoctypeDeclHandler(reading->parser, start_doctype);
    if (XML_Parse(reading->parser, xml, (int)length, XML_TRUE) == XML_STATUS_OK)
        return true;
    return !reading->has_failed &&
           failf(reading->error, ERROR_BAD_FILE,
                 _("The rates are cut short or aren't XML, at line %lld. Give the ECB's "
                   "eurofxref-daily.xml."),
                 line_number(reading));
}

bool ecb_parse(struct quote *rates, const char *xml, size_t length, struct error *error)
{
    if (length > ECB_SIZE_MAX)
        return fail(error, ERROR_TOO_LARGE);
    struct ecb_reading reading = {.parser = XML_ParserCreate(NULL), .rates = rates, .error = error};
    if (!reading.parser)
        return fail(error, ERROR_SYSTEM);

    /* XML allows nothing before its declaration, but pasting often adds a blank line. */
    for (; length > 0 && *xml && strchr(" \t\r\n", *xml); length--)
        reading.lines_skipped += *xml++ == '\n';
    rates->rate_count = 0;
    bool is_read = run_parser(&reading, xml, length);
    XML_ParserFree(reading.parser);
    if (!is_read)
        return false;

    rates->source_at =
        reading.day.number * SECONDS_PER_DAY + (int64_t)PUBLISHED_HOUR * SECONDS_PER_HOUR;
    return rates->rate_count > 0 ||
           failf(error, ERROR_BAD_FILE,
                 _("The file holds no day with rates. Give the ECB's eurofxref-daily.xml."));
}
