/* Rows that have been fitted to a width: each is one line of the window, read left to right. */
#pragma once

#include "tui/view/row.h"

struct lines {
    struct row *items;
    size_t count;
};

void lines_clear(struct lines *lines);

/* Adds a line that starts with blanks. The result lasts until the next line is added. */
struct row *lines_add(struct lines *lines, size_t indent);

/* Goes on with the last line, and starts more at `indent` until the row is all there. */
void lines_wrap(struct lines *lines, const struct row *row, size_t indent, size_t width);

/* Moves all of `more` to the end. */
void lines_append(struct lines *lines, struct lines *more);

size_t line_width(const struct row *line);

/* Fills the line with blanks up to this width. */
void line_pad(struct row *line, size_t width, enum style style);

/* Goes on with the line, and leaves out what is past `width`. */
void line_add_cut(struct row *line, const struct row *row, size_t width);
