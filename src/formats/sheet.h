/* Tables as spreadsheets save them: any common separator, quoting and encoding. */
#pragma once

#include "base/encoding.h"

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

struct sheet_file {
    const char *bytes;
    size_t length;
    const char *encoding; /* as the user named it, or NULL */
};

/* How a file was taken, which its review has to say. All of it is safe to show. */
struct sheet_reading {
    struct encoding encoding; /* with an empty name if it is Unicode */
    char **left_out;          /* the headings of the columns that weren't read */
    size_t left_out_count;
};

void sheet_reading_clear(struct sheet_reading *reading);

/* The rows below the header that aren't empty. */
struct sheet {
    struct sheet_row *rows;
    size_t row_count;
    struct sheet_reading reading;
};

void sheet_clear(struct sheet *sheet);

/* Finds the header by the wanted columns' names. Fills an empty sheet, to be cleared either way. */
MUST_USE bool sheet_read(struct sheet *sheet, struct sheet_file file,
                         const struct sheet_column *wanted, size_t wanted_count,
                         struct error *error);

/* The same in the encoding that is detected. */
MUST_USE bool sheet_parse(struct sheet *sheet, const char *bytes, size_t length,
                          const struct sheet_column *wanted, size_t wanted_count,
                          struct error *error);
