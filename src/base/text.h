/* UTF-8 text, and making other people's text safe to show. */
#pragma once

#include "base/lang.h"

#include <string.h>

/* False if either is NULL. */
static inline bool text_equal(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

bool text_starts_with(const char *text, const char *prefix);
bool text_is_utf8(const char *text, size_t length);

/* Copies as many whole characters as fit, and a NUL. */
void text_copy(char *out, size_t size, const char *text);

/* A decimal number without sign or leading zero, up to `max`. `text` may be NULL. */
MUST_USE bool text_to_int(const char *text, int64_t max, int64_t *value);

/* The character at *cursor, which moves past it; 0 at the end, and U+FFFD for a bad byte. */
int32_t text_next(const char **cursor);

/* A copy without white space or a byte order mark at either end. */
MUST_USE char *text_trimmed(const char *text);

/*
 * A copy that stays on one line and can't steer a terminal: line breaks and tabs become spaces,
 * bad bytes U+FFFD, and controls, bidi marks, invisible characters and towers of accents go.
 */
MUST_USE char *text_safe(const char *text);

/* The columns that a safe text takes in a terminal. */
size_t text_width(const char *text);

/* A copy of a safe text, cut to at most `width` columns with an ellipsis if it is wider. */
MUST_USE char *text_fitted(const char *text, size_t width);

/* A copy for comparing and searching: in lower case, and without accents. */
MUST_USE char *text_folded(const char *text);
