/* The home's whole history: fetching it, judging whether it is whole, and reading it. */
#pragma once

#include "reader/prove/lines.h"
#include "wallet/history/period.h"
#include "wallet/history/posting.h"

/* Fetches the lines that are missing below this balance's, and sees that its own is final. */
MUST_USE bool history_fetch(struct wallet *wallet, const struct balance *balance,
                            const struct lines_progress *progress, struct patience patience,
                            struct error *error);

/*
 * Reads the balance, and does the same unless the wallet is offline. Trouble on the way loses
 * nothing: history_cover() tells what it has left open.
 */
MUST_USE struct balance history_sync(struct wallet *wallet, const struct lines_progress *progress,
                                     struct patience patience, struct error *trouble);

/* None of the rest needs the network, and failures are the database's. */

/* Heights, or entries' numbers. */
struct numbers {
    int64_t *items;
    size_t count;
};

void numbers_clear(struct numbers *numbers);

/* How much of an interval the stored lines prove. Starts as `{0}`. */
struct coverage {
    bool is_complete;
    struct numbers missing; /* the heights that are known to be needed, lowest first */
    bool has_opening;
    bool has_closing;
    struct amount opening;
    struct amount closing;
};

void coverage_clear(struct coverage *coverage);

/* `balance` is the newest reading. Offline, "complete" means as far as that was verified. */
void history_cover(struct wallet *wallet, const struct balance *balance, struct interval interval,
                   struct coverage *coverage);

/* How a command ends that shows what is covered. */
enum outcome coverage_outcome(const struct coverage *coverage, const struct balance *balance);

/* What is missing and what to do about it, or "" if nothing is. */
struct phrase coverage_phrase(const struct coverage *coverage, const struct balance *balance);

struct turnover {
    size_t count;
    size_t unsigned_count;
    struct amount in;
    struct amount out; /* not below 0 */
};

struct turnover history_turnover(struct wallet *wallet, struct interval interval);

/* "61 entries · in 212.50 EUR · out 3.50 EUR". */
struct phrase turnover_phrase(const struct turnover *turnover, const struct currency *currency);

/* The warning of so many debits that the home's key never signed. */
struct phrase unsigned_phrase(size_t count);

/* Rows for posting_from_row(), oldest first. */
MUST_USE struct rows history_rows(struct wallet *wallet, struct interval interval);

/* The entry with this number. */
MUST_USE bool history_posting(struct wallet *wallet, int64_t seq, struct posting *posting);

/* The greatest height that is known to be final, or 0. */
int64_t history_final_height(struct wallet *wallet);

/* Fills in the balance at the end of each of the last `days`. False if it isn't known for all. */
MUST_USE bool history_plot(struct wallet *wallet, const struct balance *balance, int64_t now,
                           int64_t *minor, size_t days);
