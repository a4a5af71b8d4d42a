/* What the commands share that report on some of the circle's days. */
#pragma once

#include "cli/io/command.h"
#include "wallet/history/history.h"

#define FROM_OPTION OPTION("from", "DAY", N_("start with this day of the circle"))
#define TO_OPTION OPTION("to", "DAY", N_("end with this one"))

/* Starts as `{0}`. */
struct account_statement {
    struct period period;
    struct balance balance;
    struct calendar calendar;
    struct interval interval;
    struct coverage coverage;
};

void account_statement_clear(struct account_statement *statement);

/* Fetches the history for the call's PERIOD, or --from and --to, or else `usual` unless NULL. */
MUST_USE bool statement_draw_up(struct call *call, struct account_statement *statement,
                                const char *usual, struct error *error);

/* Warns of what is missing or unsigned, and sets the call's outcome. */
void statement_remark_doubts(struct call *call, const struct account_statement *statement);

/* Writes the new file that --output names, and says so. */
MUST_USE bool output_save(struct call *call, const struct buf *file, struct error *error);
