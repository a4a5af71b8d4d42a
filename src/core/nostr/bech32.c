#include "core/nostr/bech32.h"

#include "base/character.h"

#include <limits.h>
#include <string.h>

enum {
    SYMBOL_BITS = 5,
    SYMBOL_MASK = 31,
    CHECKSUM_SYMBOLS = 6
};

static const char alphabet[] = "qpzry9x8gf2tvdw0s3jn54khce6mua7l";

static uint32_t checksum_step(uint32_t sum, uint32_t symbol)
{
    static const uint32_t generator[] = {0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd,
                                         0x2a1462b3};
    uint32_t top = sum >> 25;
    sum = (sum & 0x1ffffff) << SYMBOL_BITS ^ symbol;
    for (size_t i = 0; i < ARRAY_LEN(generator); i++)
        sum ^= generator[i] & -(top >> i & 1);
    return sum;
}

static uint32_t checksum_of_prefix(const char *prefix)
{
    uint32_t sum = 1;
    for (const char *c = prefix; *c; c++)
        sum = checksum_step(sum, (uint8_t)*c >> SYMBOL_BITS);
    sum = checksum_step(sum, 0);
    for (const char *c = prefix; *c; c++)
        sum = checksum_step(sum, (uint8_t)*c & SYMBOL_MASK);
    return sum;
}

static size_t symbols_for(size_t length)
{
    return (length * CHAR_BIT + SYMBOL_BITS - 1) / SYMBOL_BITS;
}

void bech32_encode(char *text, const char *prefix, const uint8_t *bytes, size_t length)
{
    text = stpcpy(stpcpy(text, prefix), "1");
    uint32_t sum = checksum_of_prefix(prefix);
    uint32_t pending = 0;
    for (size_t i = 0, taken = 0, bits = 0; i < symbols_for(length); i++) {
        if (bits < SYMBOL_BITS) {
            pending = pending << CHAR_BIT | (taken < length ? bytes[taken++] : 0U);
            bits += CHAR_BIT;
        }
        bits -= SYMBOL_BITS;
        uint32_t symbol = pending >> bits & SYMBOL_MASK;
        sum = checksum_step(sum, symbol);
        *text++ = alphabet[symbol];
    }
    for (size_t i = 0; i < CHECKSUM_SYMBOLS; i++)
        sum = checksum_step(sum, 0);
    for (size_t i = CHECKSUM_SYMBOLS; i-- > 0;)
        *text++ = alphabet[(sum ^ 1) >> (SYMBOL_BITS * i) & SYMBOL_MASK];
    *text = '\0';
}

size_t bech32_length(const char *prefix, const char *text)
{
    size_t frame = strlen(prefix) + 1 + CHECKSUM_SYMBOLS;
    return (max_size(strlen(text), frame) - frame) * SYMBOL_BITS / CHAR_BIT;
}

bool bech32_decode(uint8_t *bytes, size_t length, const char *prefix, const char *text)
{
    size_t start = strlen(prefix);
    if (strlen(text) != start + 1 + symbols_for(length) + CHECKSUM_SYMBOLS ||
        strncasecmp(text, prefix, start) != 0 || text[start] != '1')
        return false;
    uint32_t sum = checksum_of_prefix(prefix);
    uint32_t pending = 0;
    for (size_t i = start + 1, given = 0, bits = 0; text[i]; i++) {
        char c = text[i];
        const char *found = strchr(alphabet, to_lower_case(c));
        if (!found)
            return false;
        uint32_t symbol = (uint32_t)(found - alphabet);
        sum = checksum_step(sum, symbol);
        pending = pending << SYMBOL_BITS | symbol;
        bits += SYMBOL_BITS;
        if (bits >= CHAR_BIT && given < length) {
            bits -= CHAR_BIT;
            bytes[given++] = (uint8_t)(pending >> bits);
        }
    }
    return sum == 1;
}
