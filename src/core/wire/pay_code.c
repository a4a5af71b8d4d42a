#include "core/wire/pay_code.h"

#include "base/hex.h"
#include "base/i18n.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>

enum {
    BASE = 32,
    DIGIT_BITS = 5,
    RANDOM_DIGITS = 6,
    AMOUNT_DIGITS_MIN = 3,
    AMOUNT_DIGITS_MAX = 10,
    CHECK_DIGITS = 2,
    DIGITS_MIN = RANDOM_DIGITS + AMOUNT_DIGITS_MIN + CHECK_DIGITS,
    DIGITS_MAX = RANDOM_DIGITS + AMOUNT_DIGITS_MAX + CHECK_DIGITS,
    MODULUS = 1021, /* a prime, so that one wrong digit or a swap of two always shows */
    REF_HALF = 8,
    SCOPE_LENGTH = 16,
    HEX = 16,
};

/* Crockford's base 32. */
static const char alphabet[] = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
static const char short_prefix[] = "LB:PAY:";

struct digits {
    uint8_t values[DIGITS_MAX];
    size_t count;
};

static void add_number(struct digits *digits, uint64_t number, size_t length)
{
    while (length-- > 0)
        digits->values[digits->count++] = (uint8_t)((number >> DIGIT_BITS * length) % BASE);
}

static uint64_t number_between(const struct digits *digits, size_t start, size_t end)
{
    uint64_t number = 0;
    for (size_t i = start; i < end; i++)
        number = number * BASE + digits->values[i];
    return number;
}

struct ref pay_code_ref(uint32_t random)
{
    struct ref ref = {0};
    snprintf(ref.text, sizeof ref.text, "%08x", random % (1U << DIGIT_BITS * RANDOM_DIGITS));
    struct digest digest = digest_of_fields("lb-code", ref.text, NULL);
    hex_encode(ref.text + REF_HALF, digest.bytes, REF_HALF / 2);
    return ref;
}

/* With their check, the digits are a multiple of the modulus, counted on from the shop's number. */
static struct digits digits_of(const struct link *shop, uint32_t random, struct amount amount)
{
    struct digits digits = {0};
    size_t length = AMOUNT_DIGITS_MIN;
    while (amount.minor >> DIGIT_BITS * length > 0)
        length++;
    add_number(&digits, random, RANDOM_DIGITS);
    add_number(&digits, (uint64_t)amount.minor, length);
    struct digest digest = digest_of_fields("lb-code", digest_hex(&shop->pin.id).text,
                                            key_hex(&shop->receiver).text, NULL);
    uint32_t rest = (uint32_t)digest.bytes[0] << 8 | digest.bytes[1];
    for (size_t i = 0; i < digits.count + CHECK_DIGITS; i++)
        rest = (rest * BASE + digits.values[i]) % MODULUS;
    add_number(&digits, (MODULUS - rest) % MODULUS, CHECK_DIGITS);
    return digits;
}

struct pay_code pay_code_of(const struct link *request)
{
    struct pay_code code = {0};
    AUTO_FREE char *start = xstrndup(request->ref.text, REF_HALF);
    uint32_t random = (uint32_t)strtoul(start, NULL, HEX);
    if (!text_equal(pay_code_ref(random).text, request->ref.text))
        return code;
    struct digits digits = digits_of(request, random, request->amount);
    code.text[RANDOM_DIGITS] = '-';
    for (size_t i = 0; i < digits.count; i++)
        code.text[i + (i >= RANDOM_DIGITS)] = alphabet[digits.values[i]];
    return code;
}

static int upper(char c)
{
    return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c;
}

static char *in_capitals(const char *text)
{
    char *copy = xstrdup(text);
    for (char *c = copy; *c; c++)
        *c = (char)upper(*c);
    return copy;
}

static bool read_digits(struct digits *digits, const char *typed)
{
    for (; *typed; typed++) {
        int c = upper(*typed);
        if (c == '-' || c == ' ')
            continue;
        const char *found = strchr(alphabet, c == 'O' ? '0' : c == 'I' || c == 'L' ? '1' : c);
        if (!found || digits->count == DIGITS_MAX)
            return false;
        digits->values[digits->count++] = (uint8_t)(found - alphabet);
    }
    return true;
}

bool pay_code_is_meant(const char *typed)
{
    AUTO_FREE char *text = text_trimmed(typed);
    size_t first = 0;
    while (isalnum((unsigned char)text[first]))
        first++;
    bool has_letter = strspn(text, "0123456789") < first;
    return first >= RANDOM_DIGITS - 1 && strlen(text) >= DIGITS_MIN - 1 &&
           (has_letter || text[first] == '-');
}

bool pay_code_read(struct link *request, const char *typed, struct error *error)
{
    struct digits digits = {0};
    if (!read_digits(&digits, typed) || digits.count < DIGITS_MIN)
        return failf(error, ERROR_BAD_LINK,
                     _("That isn't a whole code. One looks like 7K2MQ4-0PG9X: read it again."));
    uint32_t random = (uint32_t)number_between(&digits, 0, RANDOM_DIGITS);
    struct amount amount = {
        (int64_t)number_between(&digits, RANDOM_DIGITS, digits.count - CHECK_DIGITS)};
    struct digits right = digits_of(request, random, amount);
    if (amount.minor > AMOUNT_MAX || right.count != digits.count ||
        memcmp(right.values, digits.values, digits.count) != 0)
        return failf(error, ERROR_BAD_LINK,
                     _("That code is mistyped, or another shop's, so nothing was paid. Check it "
                       "and the name."));
    request->amount = amount;
    request->ref = pay_code_ref(random);
    return true;
}

char *short_link_text(const struct link *request)
{
    struct pay_code code = pay_code_of(request);
    if (!*code.text)
        return NULL;
    AUTO_FREE char *text =
        xasprintf("%s%s:%s:%s:%lld", short_prefix, key_hex(&request->receiver).text,
                  scope_hex(&request->pin.id).text, code.text, (long long)request->expires);
    return in_capitals(text);
}

bool short_link_is_meant(const char *text)
{
    AUTO_FREE char *capitals = in_capitals(text);
    return strstr(capitals, short_prefix) != NULL;
}

bool short_link_parse(struct short_link *link, const char *text, struct error *error)
{
    AUTO_FREE char *trimmed = text_trimmed(text);
    AUTO_FREE char *folded = text_folded(trimmed);
    char *rest = strstr(folded, "lb:pay:");
    rest = rest ? rest + strlen(short_prefix) : NULL;
    const char *key = strsep(&rest, ":");
    const char *scope = strsep(&rest, ":");
    const char *code = strsep(&rest, ":");
    *link = (struct short_link){0};
    if (!text_to_int(rest, JSON_INT_MAX, &link->expires) || !key_from_hex(&link->receiver, key) ||
        !hex_decode((uint8_t[SCOPE_LENGTH / 2]){0}, SCOPE_LENGTH / 2, scope) ||
        strlen(code) >= sizeof link->code.text)
        return failf(error, ERROR_BAD_LINK, _("That link is cut or mistyped. Scan it again."));
    text_copy(link->scope.text, sizeof link->scope.text, scope);
    text_copy(link->code.text, sizeof link->code.text, code);
    return true;
}
