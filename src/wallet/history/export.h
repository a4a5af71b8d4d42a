/* Statements as files for other programs: CSV, hledger's journal, and a page to print. */
#pragma once

#include "wallet/history/history.h"

enum export_format {
    EXPORT_CSV,
    EXPORT_JOURNAL,
    EXPORT_PAGE
};

MUST_USE bool export_format_parse(enum export_format *format, const char *text,
                                  struct error *error);

/* By the end of a file's name; CSV unless that is .journal, .hledger or .html. */
enum export_format export_format_of(const char *path);

struct export_setup {
    enum export_format format;
    const struct calendar *calendar;
    struct period period;
    const struct coverage *coverage; /* of that period */
};

/* Hands the text over piece by piece, so that a long history needs no more memory. */
MUST_USE bool export_write(struct wallet *wallet, const struct export_setup *setup,
                           bool (*write)(void *context, const struct buf *text,
                                         struct error *error),
                           void *context, struct error *error);

/* Writes a new file. A CSV starts with a byte order mark, without which Excel misreads names. */
MUST_USE bool export_save(struct wallet *wallet, const struct export_setup *setup, const char *path,
                          struct error *error);

/* The same for any CSV. */
MUST_USE bool export_save_csv(const struct buf *csv, const char *path, struct error *error);
