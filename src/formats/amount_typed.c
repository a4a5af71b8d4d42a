#include "formats/amount_typed.h"

#include "base/character.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

enum {
    TYPED_LENGTH_MAX = 200,
    MINOR_PER_UNIT = 100,
    MINUTES_PER_HOUR = 60,
    DECIMALS = 2,
    GROUP_DIGITS = 3,
    INDIAN_GROUP_DIGITS = 2,
};

static const struct {
    const char *code;
    const char *symbol;
} symbols[] = {
    {"EUR", "€"}, {"EUR", "euros"}, {"EUR", "euro"},   {"USD", "us$"},  {"USD", "$"},
    {"CAD", "$"}, {"AUD", "$"},     {"NZD", "$"},      {"GBP", "£"},    {"JPY", "¥"},
    {"INR", "₹"}, {"CHF", "fr."},   {"HOUR", "hours"}, {"HOUR", "hrs"},
};

static bool counts_hours(const struct currency *currency)
{
    return text_equal(currency->code, "HOUR");
}

/* These edit a text in place, and drop the spaces beside what they cut. */
static bool cut_prefix(char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (strncasecmp(text, prefix, length) != 0)
        return false;
    length += strspn(text + length, " ");
    memmove(text, text + length, strlen(text + length) + 1);
    return true;
}

static bool cut_suffix(char *text, const char *suffix)
{
    if (strlen(text) < strlen(suffix))
        return false;
    char *end = text + strlen(text) - strlen(suffix);
    if (strcasecmp(end, suffix) != 0)
        return false;
    while (end > text && end[-1] == ' ')
        end--;
    *end = '\0';
    return true;
}

static void cut_currency(char *text, const struct currency *currency)
{
    for (size_t i = 0; i < ARRAY_LEN(symbols); i++)
        if (text_equal(symbols[i].code, currency->code) &&
            (cut_prefix(text, symbols[i].symbol) || cut_suffix(text, symbols[i].symbol)))
            return;
    if (!cut_prefix(text, currency->code))
        cut_suffix(text, currency->code);
}

static const char *const dashes[] = {"-", "−", "–", "—"};

/* -1 or 1 for the sign that was cut, or 0. Accountants put a debt in brackets. */
static int cut_sign(char *text)
{
    for (size_t i = 0; i < ARRAY_LEN(dashes); i++)
        if (cut_prefix(text, dashes[i]))
            return -1;
    if (text[0] == '(' && cut_suffix(text, ")") && cut_prefix(text, "("))
        return -1;
    return cut_prefix(text, "+");
}

/* As ledger programs print a debt. After a decimal mark, a dash stands for no cents. */
static int cut_last_minus(char *text)
{
    if (strstr(text, ",-") || strstr(text, ".-") || strstr(text, ",–") || strstr(text, ".–"))
        return 0;
    for (size_t i = 0; i < ARRAY_LEN(dashes); i++)
        if (cut_suffix(text, dashes[i]))
            return -1;
    return 0;
}

/* Stops growing past the largest amount, so that no number of digits overflows. */
static int64_t value_of_digits(const char *text, size_t length)
{
    int64_t value = 0;
    for (size_t i = 0; i < length; i++)
        if (is_digit(text[i]))
            value = min_int64(value * 10 + (text[i] - '0'), AMOUNT_MAX + 1);
    return value;
}

/* Plain digits, or groups as in 1,234,567 or 12,34,567 with one kind of separator. */
static bool is_whole_number(const char *text, size_t length)
{
    const char *end = text + length;
    size_t first = strspn(text, DIGITS);
    if (first >= length)
        return true;
    if (first == 0 || first > GROUP_DIGITS || text[0] == '0')
        return false;
    size_t middle = strspn(text + first + 1, DIGITS);
    for (const char *mark = text + first; *mark == text[first];) {
        size_t group = strspn(mark + 1, DIGITS);
        mark += group + 1;
        if (mark >= end)
            return group == GROUP_DIGITS;
        if (group != middle || group < max_size(first, INDIAN_GROUP_DIGITS) || group > GROUP_DIGITS)
            return false;
    }
    return false;
}

/* The last point or comma, unless it comes twice and so groups digits; else the text's end. */
static const char *decimal_mark(const char *text)
{
    const char *end = text + strlen(text);
    for (const char *cursor = end; cursor > text;)
        if (strchr(".,", *--cursor))
            return strchr(text, *cursor) == cursor ? cursor : end;
    return end;
}

static bool read_decimal(int64_t *minor, const char *text, char known_mark, struct error *error)
{
    const char *mark = decimal_mark(text);
    if (known_mark && *mark != known_mark && !strchr(text, known_mark) &&
        !amount_shown_mark(text) && is_whole_number(text, strlen(text)))
        mark = text + strlen(text);
    size_t whole = (size_t)(mark - text);
    const char *fraction = *mark ? mark + 1 : mark;
    size_t decimals = strspn(fraction, DIGITS);
    if (fraction[decimals] || whole + decimals == 0)
        return fail(error, ERROR_BAD_AMOUNT);
    if (decimals == GROUP_DIGITS && is_whole_number(text, strlen(text)))
        return failf(error, ERROR_BAD_AMOUNT,
                     _("%s could mean thousands or a third decimal. Type it without the "
                       "separator, or with two decimals."),
                     text);
    if (decimals > DECIMALS)
        return failf(error, ERROR_BAD_AMOUNT,
                     _("An amount has at most two decimals. Type it like 12.50."));
    if (!is_whole_number(text, whole))
        return failf(error, ERROR_BAD_AMOUNT,
                     _("The digits are grouped in a way that could mean two things. Type it like "
                       "1234.50."));
    *minor = value_of_digits(text, whole) * MINOR_PER_UNIT +
             value_of_digits(fraction, decimals) * (decimals == 1 ? 10 : 1);
    return true;
}

static int64_t minor_of_minutes(int64_t minutes)
{
    return (minutes * MINOR_PER_UNIT + MINUTES_PER_HOUR / 2) / MINUTES_PER_HOUR;
}

/* 1:30, 1h30, 1h 30m or 90m. */
static bool read_duration(int64_t *minor, char *text, struct error *error)
{
    bool names_minutes = cut_suffix(text, "min") || cut_suffix(text, "m");
    size_t first = strspn(text, DIGITS);
    if (first > 0 && !text[first]) {
        *minor = minor_of_minutes(value_of_digits(text, first));
        return true;
    }
    const char *mark = text + first + strspn(text + first, " ");
    const char *minutes = *mark ? mark + 1 + strspn(mark + 1, " ") : mark;
    size_t length = strspn(minutes, DIGITS);
    bool is_clear = length == 2 || (length == 1 && names_minutes);
    if (first == 0 || (*mark != ':' && *mark != 'h') || !is_clear || minutes[length] ||
        value_of_digits(minutes, length) >= MINUTES_PER_HOUR)
        return failf(error, ERROR_BAD_AMOUNT,
                     _("That isn't a length of time. Type it like 1:30 or 90m."));
    *minor = value_of_digits(text, first) * MINOR_PER_UNIT +
             minor_of_minutes(value_of_digits(minutes, length));
    return true;
}

static bool read_number(int64_t *minor, char *text, char mark, const struct currency *currency,
                        enum amount_range range, struct error *error)
{
    if (counts_hours(currency) && !cut_suffix(text, "h") && strpbrk(text, ":hm"))
        return read_duration(minor, text, error);
    /* A price tag has a dash for no cents. */
    if (strstr(text, ",-") || strstr(text, ".-"))
        cut_suffix(text, "-");
    else if (strstr(text, ",–") || strstr(text, ".–"))
        cut_suffix(text, "–");
    if (!strpbrk(text, DIGITS))
        return fail(error, ERROR_BAD_AMOUNT);
    const char *rest = text + strspn(text, DIGITS ".,' ");
    if (text_starts_with(rest, "e+") || text_starts_with(rest, "e-"))
        return failf(error, ERROR_BAD_AMOUNT,
                     _("A figure with an exponent may have lost digits. Write it out; in a "
                       "spreadsheet, give the column a format with two decimals."));
    if (*rest)
        return failf(
            error, ERROR_BAD_AMOUNT,
            range == AMOUNT_SIGNED
                ? _("That isn't an amount in %s. Type it like 12.50, or like -12.50 for a debt.")
                : _("That isn't an amount in %s. Type only the number, like 12.50."),
            currency->code);
    return read_decimal(minor, text, mark, error);
}

/* In lower case, with wide digits and odd spaces made plain. NFKC would also make 122 of 12². */
static char *plain_copy(const char *typed)
{
    AUTO_FREE char *safe = text_safe(typed);
    AUTO_FREE char *trimmed = text_trimmed(safe);
    struct buf plain = {0};
    for (const char *text = trimmed; *text;) {
        const char *start = text;
        uint32_t c = (uint32_t)text_next(&text);
        if (c >= U'！' && c <= U'～')
            buf_add_char(&plain, (char)(c - U'！' + '!'));
        else if (c == U'’')
            buf_add_char(&plain, '\'');
        else if (c == U'\u00a0' || c == U'\u202f' || c == U'\u2009')
            buf_add_char(&plain, ' ');
        else if (c >= 'A' && c <= 'Z')
            buf_add_char(&plain, (char)(c - 'A' + 'a'));
        else
            buf_add(&plain, start, (size_t)(text - start));
    }
    return buf_take(&plain);
}

/* `mark` is NULL unless the text is a spreadsheet's cell. */
static bool read_amount(struct amount *amount, const char *text, const char *mark,
                        const struct currency *currency, enum amount_range range,
                        struct error *error)
{
    if (strlen(text) > TYPED_LENGTH_MAX)
        return fail(error, ERROR_BAD_AMOUNT);
    AUTO_FREE char *number = plain_copy(text);
    int sign = cut_sign(number);
    sign = sign || !mark ? sign : cut_last_minus(number);
    cut_currency(number, currency);
    sign = sign ? sign : cut_sign(number);
    sign = sign || !mark ? sign : cut_last_minus(number);
    int64_t minor = 0;
    if (mark && sign < 0 && !*number && !strchr(text, '('))
        sign = 0;
    else if (!read_number(&minor, number, (char)(mark ? *mark : 0), currency, range, error))
        return false;
    if (sign < 0 && range == AMOUNT_POSITIVE)
        return failf(error, ERROR_BAD_AMOUNT,
                     _("The amount is below zero. Check it: only one above zero can be paid."));
    if (sign && range != AMOUNT_SIGNED)
        return failf(error, ERROR_BAD_AMOUNT, _("An amount has no sign. Type it like 12.50."));
    if (minor > AMOUNT_MAX)
        return failf(error, ERROR_BAD_AMOUNT,
                     _("That is more than a ledger can hold. Type at most 13 digits before the "
                       "decimals."));
    if (minor == 0 && range == AMOUNT_POSITIVE)
        return failf(error, ERROR_BAD_AMOUNT, _("The amount is zero. Type one above that."));
    amount->minor = sign < 0 ? -minor : minor;
    return true;
}

bool amount_from_typed(struct amount *amount, const char *text, const struct currency *currency,
                       enum amount_range range, struct error *error)
{
    return read_amount(amount, text, NULL, currency, range, error);
}

bool amount_from_cell(struct amount *amount, const char *text, char mark,
                      const struct currency *currency, enum amount_range range, struct error *error)
{
    return read_amount(amount, text, &mark, currency, range, error);
}

char amount_shown_mark(const char *text)
{
    const char *first = text + strcspn(text, DIGITS);
    const char *last = NULL;
    size_t count = 0;
    for (const char *c = first; (c = strpbrk(c, ".,")); c++) {
        if (is_digit(c[-1]) && is_digit(c[1])) {
            last = c;
            count++;
        }
    }
    if (!last)
        return 0;
    if (strspn(last + 1, DIGITS) <= DECIMALS)
        return *last;
    char other = *last == '.' ? ',' : '.';
    return (char)(count > 1 && !strchr(first, other) ? other : 0);
}

bool currency_is_called(const struct currency *currency, const char *text)
{
    AUTO_FREE char *rest = plain_copy(text);
    cut_currency(rest, currency);
    return !*rest || (counts_hours(currency) && text_equal(rest, "h"));
}

bool currency_is_well_known(const char *text)
{
    static const char *const names[] = {"€",   "$",   "£",   "¥",   "₹",   "AUD", "BRL", "BTC",
                                        "CAD", "CHF", "CNY", "CZK", "DKK", "EUR", "GBP", "HKD",
                                        "HUF", "INR", "JPY", "KRW", "MXN", "NOK", "NZD", "PLN",
                                        "RSD", "RUB", "SEK", "SGD", "UAH", "USD", "ZAR"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (strcasecmp(text, names[i]) == 0)
            return true;
    return false;
}

static struct amount_text written(bool negative, int64_t whole, int64_t fraction,
                                  struct number_style style)
{
    struct amount_text digits = amount_wire((struct amount){whole});
    SCOPED(buf) out = {0};
    buf_add_text(&out, negative ? "-" : "");
    for (const char *digit = digits.text; *digit; digit++) {
        if (digit > digits.text && strlen(digit) % GROUP_DIGITS == 0)
            buf_add_text(&out, style.thousands);
        buf_add_char(&out, *digit);
    }
    buf_addf(&out, "%s%02lld", style.decimal, (long long)fraction);
    struct amount_text result;
    text_copy(result.text, sizeof result.text, out.data);
    return result;
}

struct amount_text amount_styled(struct amount amount, const struct currency *currency,
                                 struct number_style style)
{
    int64_t size = llabs(amount.minor);
    int64_t fraction = size % MINOR_PER_UNIT;
    if (counts_hours(currency)) {
        fraction = (fraction * MINUTES_PER_HOUR + MINOR_PER_UNIT / 2) / MINOR_PER_UNIT;
        style.decimal = ":";
    }
    return written(amount.minor < 0, size / MINOR_PER_UNIT, fraction, style);
}

struct amount_text amount_decimal(struct amount amount)
{
    return amount_styled(amount, &(struct currency){0}, (struct number_style){".", ""});
}
