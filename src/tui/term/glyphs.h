/* Making do with the characters that the locale and the terminal have. */
#pragma once

#include "base/ascii.h"

/* A copy that is safe to show, and that the terminal can show. */
MUST_USE char *glyphs_adapted(const char *text);

/* The columns that a character takes. */
size_t glyphs_width(int32_t c);

/* A copy of an adapted text, cut to at most `width` columns with a mark if it is wider. */
MUST_USE char *glyphs_fitted(const char *text, size_t width);

/* The text `count` times over. */
MUST_USE char *glyphs_repeated(const char *text, size_t count);

/* A cell whose upper and lower halves are filled or not. */
const char *glyphs_half_blocks(bool upper, bool lower);

/* A small chart, with a column for the last of each `stride` values. */
MUST_USE char *glyphs_plot(const int64_t *values, size_t count, size_t stride);
