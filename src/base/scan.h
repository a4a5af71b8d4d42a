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

/* Marks the first quote, backslash or control character of eight bytes, if they have one. */
static inline uint64_t scan_escapes(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    word = le64toh(word);
    /* Flipping that bit makes a quote the lowest character that isn't a control. */
    return scan_bytes_below(word ^ EACH_BYTE('"' ^ ' '), ' ' + 1) |
           scan_bytes_below(word ^ EACH_BYTE('\\'), 1);
}

/* The first quote, backslash or control character, or else `end`. */
static inline const char *scan_to_escape(const char *text, const char *end)
{
    for (uint64_t found; (size_t)(end - text) >= sizeof found; text += sizeof found)
        if ((found = scan_escapes(text)))
            return text + __builtin_ctzll(found) / CHAR_BIT;
    while (text < end && (uint8_t)*text >= ' ' && *text != '"' && *text != '\\')
        text++;
    return text;
}

/* Copies up to there, and gives the length. `out` needs room for all, and may get a little more. */
static inline size_t scan_copy_to_escape(char *out, const char *text, const char *end)
{
    size_t length = (size_t)(end - text);
    size_t done = 0;
    for (uint64_t found; length - done >= sizeof found; done += sizeof found) {
        memcpy(out + done, text + done, sizeof found);
        if ((found = scan_escapes(text + done)))
            return done + (size_t)__builtin_ctzll(found) / CHAR_BIT;
    }
    for (const char *stop = scan_to_escape(text + done, end); text + done < stop; done++)
        out[done] = text[done];
    return done;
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
