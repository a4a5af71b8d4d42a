/* The steps of `pay` that other commands share. */
#pragma once

#include "cli/io/command.h"
#include "wallet/pay/plan.h"

/* Fills an empty order from TO, AMOUNT (or NULL) and whichever of pay's options were given. */
MUST_USE bool pay_read_order(struct call *call, const char *to, const char *amount,
                             struct order *order, struct error *error);

/* Takes --once, --again, --max and --memo into an order. */
MUST_USE bool pay_read_options(struct call *call, struct order *order, struct error *error);

/* Asked last before signing: a note that there is no time to send would only stay open. */
MUST_USE bool pay_may_sign(const struct call *call, struct error *error);

/* All the rest: earlier payments, the plan, confirming, signing, following, and the output. */
MUST_USE bool pay_order(struct call *call, const struct order *order, struct error *error);

/* If the error is a refusal, makes it the call's output and outcome, and gives true. */
MUST_USE bool pay_show_refusal(struct call *call, const struct error *error);

/* Follows a stored payment, and makes it the call's output and outcome. */
void pay_follow(struct call *call, struct payment *payment);
