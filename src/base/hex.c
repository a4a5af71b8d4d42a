#include "base/hex.h"

#include <string.h>

/* One more than each digit's value, so that 0 marks the rest. */
static const uint8_t lower_digits[256] = {
    ['0'] = 1, ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,  ['7'] = 8,
    ['8'] = 9, ['9'] = 10, ['a'] = 11, ['b'] = 12, ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
};

static int lower_digit(char c)
{
    return lower_digits[(uint8_t)c] - 1;
}

void hex_encode(char *text, const void *bytes, size_t length)
{
    static const char digits[] = "0123456789abcdef";
    const uint8_t *byte = bytes;
    for (size_t i = 0; i < length; i++) {
        text[2 * i] = digits[byte[i] >> 4];
        text[2 * i + 1] = digits[byte[i] & 0xf];
    }
    text[2 * length] = '\0';
}

bool hex_decode(void *bytes, size_t length, const char *text)
{
    if (!text || strnlen(text, 2 * length + 1) != 2 * length)
        return false;
    uint8_t *byte = bytes;
    for (size_t i = 0; i < length; i++) {
        int high = lower_digit(text[2 * i]);
        int low = lower_digit(text[2 * i + 1]);
        if (high < 0 || low < 0)
            return false;
        byte[i] = (uint8_t)(high << 4 | low);
    }
    return true;
}

int hex_digit(char c)
{
    return c >= 'A' && c <= 'F' ? c - 'A' + 10 : lower_digit(c);
}
