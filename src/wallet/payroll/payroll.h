/* A payroll: a spreadsheet's rows of `to`, `amount` and perhaps `memo`. */
#pragma once

#include "wallet/payroll/batch.h"

enum payroll_column {
    PAYROLL_TO,
    PAYROLL_AMOUNT,
    PAYROLL_MEMO,
    PAYROLL_MESSAGE
};

/* A list of bills has the same columns. */
extern const struct sheet_form payroll_form;

/* Adds all of the file's rows to the batch, or names the first that is wrong. `encoding` may be
 * NULL. */
MUST_USE bool payroll_read(struct batch *batch, struct wallet *wallet, const char *path,
                           const char *encoding, struct patience patience, struct error *error);
