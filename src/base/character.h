/* Classes of ASCII characters. Unlike those of <ctype.h> they take any char, in any locale. */
#pragma once

#include "base/lang.h"

#define DIGITS "0123456789"

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_lower_case(char c)
{
    return c >= 'a' && c <= 'z';
}

static inline bool is_upper_case(char c)
{
    return c >= 'A' && c <= 'Z';
}

static inline bool is_letter(char c)
{
    return is_lower_case(c) || is_upper_case(c);
}

static inline char to_lower_case(char c)
{
    return (char)(is_upper_case(c) ? c - 'A' + 'a' : c);
}

static inline bool is_json_space(char c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}
