/* Finding the next byte that matters, eight at a time: an audit reads gigabytes of hex. */
#pragma once

#include "base/lang.h"

#include <endian.h>
#include <limits.h>
#include <string.h>

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

/* Sets the top bit of the first byte that is below `bound`, and perhaps of later ones. */
static inline uint64_t scan_bytes_below(uint64_t word, char bound)
{
    return (word - EACH_BYTE(bound)) & ~word & EACH_BYTE(0x80);
}

/* The first quote, backslash or control character, or else `end`. */
static inline const char *scan_to_escape(const char *text, const char *end)
{
    for (uint64_t word; (size_t)(end - text) >= sizeof word; text += sizeof word) {
        memcpy(&word, text, sizeof word);
        word = le64toh(word);
        uint64_t found = scan_bytes_below(word, ' ') | scan_bytes_below(word ^ EACH_BYTE('"'), 1) |
                         scan_bytes_below(word ^ EACH_BYTE('\\'), 1);
        if (found)
            return text + __builtin_ctzll(found) / CHAR_BIT;
    }
    while (text < end && (uint8_t)*text >= ' ' && *text != '"' && *text != '\\')
        text++;
    return text;
}

/* How many bytes pass the test. The runs have a fixed length so that compilers vectorise them. */
static inline size_t scan_count(const char *text, size_t length, bool (*test)(char))
{
    enum {
        RUN = 64
    };
    size_t count = 0;
    for (; length >= RUN; text += RUN, length -= RUN) {
        uint8_t in_run = 0;
        for (size_t i = 0; i < RUN; i++)
            in_run = (uint8_t)(in_run + test(text[i]));
        count += in_run;
    }
    for (size_t i = 0; i < length; i++)
        count += test(text[i]);
    return count;
}

/* The first byte that isn't ASCII, or else `end`. */
static inline const char *scan_past_ascii(const char *text, const char *end)
{
    for (uint64_t word; (size_t)(end - text) >= sizeof word; text += sizeof word) {
        memcpy(&word, text, sizeof word);
        if (word & EACH_BYTE(0x80))
            break;
    }
    while (text < end && (uint8_t)*text <= INT8_MAX)
        text++;
    return text;
}
