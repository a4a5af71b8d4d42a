#include "core/ledger/amount.h"

#include "base/json_write.h"
#include "base/text.h"

#include <stdio.h>

enum {
    CURRENCY_LENGTH_MIN = 3
};

bool amount_from_wire(struct amount *amount, const char *text)
{
    return text_to_int(text, AMOUNT_MAX, &amount->minor);
}

bool balance_from_wire(struct amount *balance, const char *text)
{
    if (!text || text[0] != '-')
        return amount_from_wire(balance, text);
    struct amount debt;
    if (!amount_from_wire(&debt, text + 1) || debt.minor == 0)
        return false;
    *balance = amount_negated(debt);
    return true;
}

struct amount_text amount_wire(struct amount amount)
{
    struct amount_text wire;
    snprintf(wire.text, sizeof wire.text, "%lld", (long long)amount.minor);
    return wire;
}

void json_put_amount(struct buf *out, const char *key, struct amount amount)
{
    json_put_raw(out, key, "\"");
    buf_add_int(out, amount.minor);
    buf_add_char(out, '"');
}

bool amount_add(struct amount *sum, struct amount a, struct amount b)
{
    int64_t minor;
    if (__builtin_add_overflow(a.minor, b.minor, &minor) || minor > AMOUNT_MAX ||
        minor < -AMOUNT_MAX)
        return false;
    sum->minor = minor;
    return true;
}

bool amount_subtract(struct amount *difference, struct amount a, struct amount b)
{
    return amount_add(difference, a, amount_negated(b));
}

struct amount amount_negated(struct amount amount)
{
    return (struct amount){-amount.minor};
}

bool currency_parse(struct currency *currency, const char *text)
{
    size_t length = text ? strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") : 0;
    if (length < CURRENCY_LENGTH_MIN || length >= sizeof currency->code || text[length])
        return false;
    *currency = (struct currency){0};
    memcpy(currency->code, text, length);
    return true;
}

bool currency_equal(const struct currency *a, const struct currency *b)
{
    return text_equal(a->code, b->code);
}
