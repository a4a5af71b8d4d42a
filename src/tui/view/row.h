/* A row of styled text. Whatever is put in one is made safe to show, so it may be anyone's. */
#pragma once

#include "base/lang.h"

#include <stdarg.h>

/* Colour never carries meaning alone: the words must say it too. */
enum style {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_QUIET,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
    STYLE_KEY,
    STYLE_BANNER,
    STYLE_CLOCK,    /* changes by itself, so --plain doesn't print the row again for it */
    STYLE_ORNAMENT, /* says nothing that the words don't, so --plain leaves it out */
    STYLE_SELECTED,
    STYLE_TYPED,
    STYLE_PAPER, /* black on white, whatever the terminal's colours are */
    STYLE_INK,   /* the reverse */
    STYLE_COUNT
};

struct span {
    char *text;
    enum style style;
    int width; /* as in row_column(), or 0 */
    bool at_right;
};

/* `{0}` is an empty one. */
struct row {
    struct span *spans;
    size_t count;
};

void row_clear(struct row *row);

void row_add(struct row *row, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
void row_add_listed(struct row *row, enum style style, const char *format, va_list arguments)
    PRINTF_LIKE(3, 0);

/*
 * Adds a column of a table, cut or filled to |width|, and a gap after it. As in printf(), a
 * negative width aligns to the left. A column that aligns to the right is a figure, and is not cut.
 */
void row_column(struct row *row, int width, enum style style, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Adds to the part at the right edge, which gives way first in a narrow window. */
void row_right(struct row *row, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
