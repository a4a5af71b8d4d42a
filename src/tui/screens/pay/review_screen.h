/* The last look at a proven payment, and signing it. */
#pragma once

#include "tui/view/view.h"
#include "wallet/pay/plan.h"

/* Takes the plan, and leaves `{0}`. If its quote runs out, the opener's `renew` proves another. */
void review_open(struct plan *plan, action_fn *renew);

/* "Pay Ana", and in which circle if that is another. */
void review_describe_title(struct view *view, const struct order *order,
                           const struct office *office);
