/* Tables as spreadsheets save them: any common separator, quoting and encoding. */
#pragma once

#include "base/error.h"

enum {
    SHEET_ROWS_MAX = 10000,
    SHEET_SIZE_MAX = 16 << 20,
    SHEET_WANTED_MAX = 8
};

struct sheet_column {
    const char *name; /* in lower case */
    bool optional;
    bool is_amount; /* a row in which a comma may have cut it in two is refused */
};

struct sheet_row {
    size_t number;                 /* as the spreadsheet shows it, from 1 */
    char *cells[SHEET_WANTED_MAX]; /* by wanted column: trimmed UTF-8, or "". Others' text */
};

/* The rows below the header that aren't empty. */
struct sheet {
    struct sheet_row *rows;
    size_t row_count;
};

void sheet_clear(struct sheet *sheet);

/* Finds the header by the wanted columns' names. Fills an empty sheet, to be cleared either way. */
MUST_USE bool sheet_parse(struct sheet *sheet, const char *bytes, size_t length,
                          const struct sheet_column *wanted, size_t wanted_count,
                          struct error *error);
