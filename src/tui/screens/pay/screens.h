/* The screens for paying. */
#pragma once

#include "core/ledger/link.h"
#include "core/nostr/values.h"
#include "tui/view/view.h"
#include "wallet/pay/order.h"
#include "wallet/pay/plan.h"
#include "wallet/payroll/batch.h"

/*
 * Paying a known receiver: the amount, the proofs, and then the review. The order has its
 * receiver; with a price too, it goes straight to the review.
 */
void amount_open(const struct order *order);

/*
 * The forms that lead to a payroll's review, or to a file for the signing box. A payroll that is
 * signed here.
 */
void payroll_open(void);
void prepare_open_payment(void);
void prepare_open_payroll(void);
void prepare_open_join(void);
void prepare_open_name(void);

/*
 * What became of each row of a batch. Takes a batch that has been sent, and leaves `{0}`. Closes
 * all above the home screen.
 */
void batch_open_results(struct batch *batch);

/*
 * The first step of paying: picking or pasting the receiver. With a link, a key or a contact's
 * name in `text`, it goes straight on. `text` may be NULL.
 */
void payee_open(const char *text);
/*
 * For a paste that has begun. Unless that is a link or a key, the screen closes before it is
 * shown.
 */
void payee_open_for_paste(void);
/* The same choice for another purpose. The screen stays open below what `chosen` opens. */
void payee_choose(const char *title, void (*chosen)(const struct link *to));

/* One stored payment. While it is open the screen sends it and follows it; Esc only stops that. */
void payment_open(const struct digest *note);

/* Its status and details, for a second column too. */
void payment_describe(struct view *view, const struct payment *payment);

/* The list of this home's payments. */
void payments_open(void);

/*
 * The review of a payroll that is signed on this machine. Takes a batch that has been proven, and
 * leaves `{0}`.
 */
void payroll_review_open(struct batch *batch);

/*
 * The last look at a proven payment, and signing it. Takes the plan, and leaves `{0}`. If its
 * quote runs out, the opener's `renew` proves another.
 */
void review_open(struct plan *plan, action_fn *renew);
