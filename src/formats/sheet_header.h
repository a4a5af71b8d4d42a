/* Finding a table's header, and what each heading means. */
#pragma once

#include "base/error.h"

#define NO_COLUMN SIZE_MAX

enum {
    SHEET_WANTED_MAX = 8,
    HEADING_SIZE = 64 /* a longer one means nothing to us */
};

struct sheet_column {
    const char *name; /* in lower case */
    bool optional;
    bool is_amount;
    const char *also; /* other headings, as in "payee|pay to": lower case, without accents */
};

/* The first column that is wanted says whom a row is about, and the second is an amount. */
struct sheet_form {
    struct sheet_column columns[SHEET_WANTED_MAX]; /* up to one without a name */
    bool may_lack_header;                          /* if the file has just those two columns */
    bool is_summed; /* a check of the sum shows up an amount that a comma has cut in two */
};

struct sheet_header {
    size_t number; /* of its row, or 0 if there is none */
    char separator;
    size_t width;
    size_t surname_place; /* of a column that completes the first wanted one, or NO_COLUMN */
    size_t places[SHEET_WANTED_MAX];            /* of each wanted column, or NO_COLUMN */
    char units[SHEET_WANTED_MAX][HEADING_SIZE]; /* "eur" for "Amount (EUR)", or empty */
};

/* Takes the row, and the one of `separators`, by which the most wanted columns stand together. */
MUST_USE bool sheet_find_header(struct sheet_header *header, const char *text,
                                const char *separators, const struct sheet_form *form,
                                struct error *error);

bool heading_means_currency(const char *heading);

/* Whether a cell reads "Total" or the like. */
bool heading_means_total(const char *heading);
