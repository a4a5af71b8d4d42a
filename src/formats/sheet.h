/* Tables as spreadsheets save them: any common separator, quoting, encoding and heading. */
#pragma once

#include "base/encoding.h"
#include "formats/amount_typed.h"
#include "formats/sheet_header.h"

enum {
    SHEET_ROWS_MAX = 10000,
    SHEET_SIZE_MAX = 16 << 20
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

/* A sentence each, or NULL if there is nothing to say. */
MUST_USE char *sheet_reading_say_encoding(const struct sheet_reading *reading);
MUST_USE char *sheet_reading_say_left_out(const struct sheet_reading *reading);

/* Writes the members "encoding" and "left_out". */
void sheet_reading_put_json(struct buf *out, const struct sheet_reading *reading);

struct sheet_row {
    size_t number;                 /* as the spreadsheet shows it, from 1 */
    char *cells[SHEET_WANTED_MAX]; /* by wanted column: trimmed UTF-8, or "". Others' text */
    char *currency;                /* as a column of currencies has it, or NULL */
    bool says_total;               /* in place of whom it is about */
};

/* The rows below the header, but for those without a word or a figure. */
struct sheet {
    const struct sheet_form *form;
    struct sheet_header header;
    struct sheet_row *rows;
    size_t row_count;
    char decimal_mark; /* if all amounts that show one agree, or 0 */
    struct sheet_reading reading;
};

void sheet_clear(struct sheet *sheet);

/* Fills an empty sheet, to be cleared either way. */
MUST_USE bool sheet_read(struct sheet *sheet, struct sheet_file file, const struct sheet_form *form,
                         struct error *error);

/* Fails if the heading or the row names another currency. An empty cell leaves the amount. */
MUST_USE bool sheet_amount(struct amount *amount, const struct sheet *sheet,
                           const struct sheet_row *row, size_t column,
                           const struct currency *currency, enum amount_range range,
                           struct error *error);

/* Fails unless the row's amount, if it has one, is `sum`. */
MUST_USE bool sheet_check_total(const struct sheet *sheet, const struct sheet_row *row,
                                struct amount sum, const struct currency *currency,
                                struct error *error);
