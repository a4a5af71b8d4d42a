/* What the user reads before signing a payment, from a command or on a screen. */
#pragma once

#include "wallet/pay/plan.h"
#include "wallet/people/people.h"
#include "wallet/text/summary.h"

/* A whole key is too wide for a window of 80 columns, which gets its fingerprint. */
void summary_of_plan(struct summary *summary, const struct plan *plan,
                     const struct person *receiver, bool whole_key);

/* "1 EUR = 1.0850 USD · ECB, 23 Dec", for a plan with a rate. */
struct phrase phrase_rate_source(const struct plan *plan, int64_t now);

/* What a review must warn of: an old rate, a wrong clock, a request paid in part. */
struct phrases phrase_plan_warnings(const struct plan *plan);
