/* Amounts, times, people and circles, as the locale writes them. */
#include "wallet/text/phrase.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

#include <langinfo.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

enum {
    PARTY_COLUMNS_MAX = 40,
    SHORT_FINGERPRINT = 4,
    MARK_COLUMNS = SHORT_FINGERPRINT + 3, /* with its space and brackets */
    NOON = 12,
    CHALLENGE_LEAST = 1000,
    COUNTED_S = 5, /* any more would keep an idle screen drawing */
};

struct phrase phrase_format(const char *format, ...)
{
    char whole[2 * sizeof(struct phrase)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(whole, sizeof whole, format, arguments);
    va_end(arguments);
    return phrase_of(whole);
}

struct phrase phrase_of(const char *text)
{
    struct phrase phrase;
    text_copy(phrase.text, sizeof phrase.text, text);
    return phrase;
}

/* Texts are UTF-8 throughout, so a separator in another encoding gives way to a space. */
struct number_style phrase_number_style(void)
{
    const char *decimal = nl_langinfo(MON_DECIMAL_POINT);
    const char *thousands = nl_langinfo(MON_THOUSANDS_SEP);
    return (struct number_style){
        .decimal = *decimal ? decimal : ".",
        .thousands = text_is_utf8(thousands, strlen(thousands)) ? thousands : " ",
    };
}

struct phrase phrase_amount(struct amount amount, const struct currency *currency)
{
    return phrase_of(amount_styled(amount, currency, phrase_number_style()).text);
}

struct phrase phrase_change(struct amount amount, const struct currency *currency)
{
    return phrase_format("%s%s", amount.minor > 0 ? "+" : "", phrase_amount(amount, currency).text);
}

struct phrase phrase_money(struct amount amount, const struct currency *currency)
{
    return phrase_format("%s%s%s", phrase_amount(amount, currency).text, *currency->code ? " " : "",
                         currency->code);
}

static struct tm local_time(int64_t at)
{
    struct tm parts = {0};
    if (!localtime_r(&(time_t){at}, &parts))
        parts = (struct tm){0};
    return parts;
}

static struct phrase month_name(const struct tm *parts)
{
    AUTO_FREE char *safe = text_safe(nl_langinfo(ABMON_1 + parts->tm_mon));
    return phrase_of(safe);
}

struct phrase phrase_date(int64_t at)
{
    struct tm parts = local_time(at);
    /* TRANSLATORS: the day, the month's short name and the year. */
    return phrase_format(_("%d %s %d"), parts.tm_mday, month_name(&parts).text,
                         parts.tm_year + 1900);
}

struct phrase phrase_short_date(int64_t at, int64_t now)
{
    struct tm parts = local_time(at);
    if (parts.tm_year != local_time(now).tm_year)
        return phrase_date(at);
    /* TRANSLATORS: the day and the month's short name. */
    return phrase_format(_("%d %s"), parts.tm_mday, month_name(&parts).text);
}

static bool is_same_day(struct tm a, struct tm b)
{
    return a.tm_year == b.tm_year && a.tm_yday == b.tm_yday;
}

struct phrase phrase_day(int64_t at, int64_t now)
{
    struct tm today = local_time(now);
    if (is_same_day(local_time(at), today))
        return phrase_of(_("Today"));
    /* By its noon, since a day may have 23 or 25 hours. */
    int64_t yesterday = now - (int64_t)(today.tm_hour + NOON) * SECONDS_PER_HOUR;
    if (is_same_day(local_time(at), local_time(yesterday)))
        return phrase_of(_("Yesterday"));
    return phrase_short_date(at, now);
}

struct phrase phrase_time(int64_t at)
{
    struct tm parts = local_time(at);
    return phrase_format("%02d:%02d", parts.tm_hour, parts.tm_min);
}

struct phrase phrase_when(int64_t at, int64_t now)
{
    if (is_same_day(local_time(at), local_time(now)))
        return phrase_time(at);
    return phrase_format("%s %s", phrase_date(at).text, phrase_time(at).text);
}

struct phrase phrase_ago(int64_t at, int64_t now)
{
    long long seconds = max_int64(0, now - at);
    if (seconds < COUNTED_S)
        return phrase_format(_("%lld s ago"), seconds);
    if (seconds < SECONDS_PER_MINUTE)
        return phrase_of(_("<1 min ago"));
    if (seconds < SECONDS_PER_HOUR)
        return phrase_format(_("%lld min ago"), seconds / SECONDS_PER_MINUTE);
    if (seconds < SECONDS_PER_DAY)
        return phrase_format(_("%lld h ago"), seconds / SECONDS_PER_HOUR);
    long long days = seconds / SECONDS_PER_DAY;
    return phrase_format(ngettext("%lld day ago", "%lld days ago", (unsigned long)days), days);
}

int64_t phrase_ago_lasts(int64_t at, int64_t now)
{
    int64_t seconds = max_int64(0, now - at);
    if (seconds < COUNTED_S)
        return 1;
    int64_t unit = seconds < SECONDS_PER_HOUR ? SECONDS_PER_MINUTE : SECONDS_PER_HOUR;
    return unit - seconds % unit;
}

struct phrase phrase_countdown(int64_t seconds)
{
    long long left = max_int64(0, seconds);
    return phrase_format("%lld:%02lld", left / SECONDS_PER_MINUTE, left % SECONDS_PER_MINUTE);
}

struct phrase phrase_challenge(void)
{
    return phrase_format("%u", CHALLENGE_LEAST + randombytes_uniform(9 * CHALLENGE_LEAST));
}

struct phrase phrase_party_within(const struct account *account, const char *name, size_t columns)
{
    struct key key;
    if (account_equal(account, &ACCOUNT_RESERVE))
        return phrase_of(_("The circle's reserve"));
    if (account_equal(account, &ACCOUNT_ORIGIN))
        return phrase_of(_("The old books"));
    if (!account_key(account, &key)) {
        AUTO_FREE char *safe = text_safe(account->name);
        return phrase_of(safe);
    }
    if (!name || !*name)
        return phrase_of(key_fingerprint(&key).text);
    AUTO_FREE char *fitted = text_fitted(name, max_size(columns, MARK_COLUMNS + 1) - MARK_COLUMNS);
    return phrase_format("%s (%.*s)", fitted, SHORT_FINGERPRINT, key_hex(&key).text);
}

struct phrase phrase_party(const struct account *account, const char *name)
{
    return phrase_party_within(account, name, PARTY_COLUMNS_MAX);
}

void phrases_add(struct phrases *phrases, struct phrase line)
{
    if (phrases->count < PHRASES_MAX)
        phrases->lines[phrases->count++] = line;
}

struct phrase phrase_witnesses(const struct office *office)
{
    size_t count = office->signer_count;
    if (count == 1)
        return phrase_of(_("one witness · not yet decentralised"));
    return phrase_format(ngettext("%zu witness", "%zu witnesses", count), count);
}

const char *phrase_bootstrap(const struct office *office)
{
    return office->bootstrap
               ? _("This circle is starting up: two operators may hold all its relays.")
               : "";
}

const char *phrase_public(void)
{
    return _("Payments and balances in a circle are public, for ever.");
}

const char *phrase_dismissed(void)
{
    return _("This circle has forked. The wallet follows the branch that it verified first.");
}

struct phrase phrase_balance(const struct balance *balance)
{
    long long height = balance->height;
    switch (balance->status) {
    case BALANCE_PROVEN:
        return phrase_format(_("Proven at block %lld · answered %zu of %zu"), height,
                             balance->answered, balance->relays);
    case BALANCE_NOT_MEMBER:
        return phrase_format(_("Not a member · proven at block %lld · answered %zu of %zu"), height,
                             balance->answered, balance->relays);
    case BALANCE_STALE:
        return phrase_format(_("Stale · as of block %lld · answered %zu of %zu"), height,
                             balance->answered, balance->relays);
    case BALANCE_BROKEN:
        return phrase_of(_("Broken · the newest block breaks the rules"));
    case BALANCE_FORK:
        return phrase_of(_("Fork alarm · the witnesses signed two different ledgers"));
    default:
        return phrase_format(_("Not known yet · answered %zu of %zu"), balance->answered,
                             balance->relays);
    }
}

struct phrase phrase_spendable(const struct line *line, const struct currency *currency)
{
    if (line->left)
        return phrase_of(_("You have left this circle"));
    return phrase_format(_("You can spend %s (limit %s)"),
                         phrase_amount(line_spendable(line), currency).text,
                         phrase_amount(line->limit, currency).text);
}

struct phrases phrase_fork(const struct statement *blocks)
{
    struct phrases lines = {0};
    phrases_add(&lines,
                phrase_of(_("The witnesses signed two blocks that contradict each other:")));
    for (size_t i = 0; i < ARRAY_LEN(blocks->heights); i++)
        phrases_add(&lines, phrase_format(_("block %lld %s"), (long long)blocks->heights[i],
                                          digest_hex(&blocks->digests[i]).text));
    phrases_add(
        &lines,
        phrase_of(_("Members may be seeing different balances. Tell the circle's stewards.")));
    return lines;
}
