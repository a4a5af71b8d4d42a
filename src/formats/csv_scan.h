/* Reading CSV one row after another, as leniently as spreadsheets do. */
#pragma once

#include "base/lang.h"

enum {
    CSV_COLUMNS_MAX = 16384 /* as in Excel */
};

struct csv_cell {
    char *text;      /* trimmed */
    bool is_cut;     /* it ends in a digit, and only a bare comma parts it from another digit */
    bool may_be_two; /* it spans lines, and its quotation marks could each stand alone */
};

/* Starts with `cursor` and `separator`. */
struct csv_scan {
    const char *cursor;
    char separator;
    size_t number; /* of the row in hand, from 1 */
    struct csv_cell *cells;
    size_t cell_count;
    bool unclosed; /* a quote in that row runs to the end of the file */
};

void csv_scan_clear(struct csv_scan *scan);

/* False at the end. */
bool csv_next_row(struct csv_scan *scan);

/* The row's cell, or "" if it has none there. */
const char *csv_cell(const struct csv_scan *scan, size_t column);

/* Up to the row's last cell that isn't empty. */
size_t csv_filled_width(const struct csv_scan *scan);

/* Reads Excel's "sep=;" line, which isn't shown as a row, and moves past it. 0 if there is none. */
char csv_stated_separator(const char **cursor);
