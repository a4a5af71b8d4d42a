/* The screens for the history, statements and receipts. */
#pragma once

#include "base/lang.h"
#include "core/nostr/values.h"
#include "tui/view/view.h"
#include "wallet/history/period.h"

/* One entry of the history with its evidence, to label or to refund. */
void entry_open(int64_t seq);
/* The same, by what is stored, for a second column. */
void entry_describe(struct view *view, int64_t seq);

/* The whole history, to scroll, search and filter. */
void history_open(void);
/* The same with a search typed in already. */
void history_open_on(const char *search);

/* Picking the period of a statement. */
void periods_open(void);
/* The same for anything else. `title` is translated. */
void period_pick(const char *title, void (*open)(struct period period));

/* Making a receipt. */
void receipt_open(const struct digest *note);
/* The same for a note that the user names. */
void receipt_open_asking(void);

/* A period's balances, and saving its entries for a spreadsheet or for hledger. */
void statement_open(struct period period);
