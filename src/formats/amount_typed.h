/* Amounts as people type and read them. */
#pragma once

#include "base/error.h"
#include "core/ledger/amount.h"

/* What an amount may be besides above 0. */
enum amount_range {
    AMOUNT_POSITIVE,
    AMOUNT_OR_ZERO,
    AMOUNT_SIGNED
};

/* Reads whole units in any common spelling, or says why that would be a guess. */
MUST_USE bool amount_from_typed(struct amount *amount, const char *text,
                                const struct currency *currency, enum amount_range range,
                                struct error *error);

/*
 * The same for a spreadsheet's cell, which may also have its minus last, or a dash for zero.
 * `mark` is the decimal mark of the cells round it, or 0, and settles what 1.000 means.
 */
MUST_USE bool amount_from_cell(struct amount *amount, const char *text, char mark,
                               const struct currency *currency, enum amount_range range,
                               struct error *error);

/* The decimal mark that the text can only have been written with, or 0. */
char amount_shown_mark(const char *text);

/* Whether the text is the currency's code, symbol or name. */
bool currency_is_called(const struct currency *currency, const char *text);

/* Whether the text is the code or the symbol of a widely used currency. */
bool currency_is_well_known(const char *text);

/* The separators of a locale. */
struct number_style {
    const char *decimal;
    const char *thousands;
};

/* "-1,234.50", or "1:30" in a time bank. Without the currency. */
struct amount_text amount_styled(struct amount amount, const struct currency *currency,
                                 struct number_style style);

/* "-1234.50", for files that other programs read. */
struct amount_text amount_decimal(struct amount amount);
