/* An entry or a payment as a row of a table, the same on every screen. */
#pragma once

#include "tui/view/row.h"
#include "wallet/history/posting.h"
#include "wallet/pay/payment.h"
#include "wallet/text/phrase.h"

/* `width` is view_width(). */
void ledger_row_of_posting(struct row *row, const struct posting *posting, size_t width);
/*
 * The same in a shop's words: a sale, a refund, or unmatched. A stray one is still to be matched.
 */
void ledger_row_of_arrival(struct row *row, const struct posting *posting, bool is_stray,
                           size_t width);
void ledger_row_of_payment(struct row *row, const struct payment *payment, size_t width);

/* Adds a column with a name, which is cut before its fingerprint is. */
void ledger_add_party(struct row *row, const struct account *account, const char *name,
                      size_t width);

enum style style_of_status(enum payment_status status);

/* Who a payment goes to. */
struct phrase ledger_receiver(const struct payment *payment);
