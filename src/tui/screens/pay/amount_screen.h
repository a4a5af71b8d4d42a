/* Paying a known receiver: the amount, the proofs, and then the review. */
#pragma once

#include "wallet/pay/order.h"

/* The order has its receiver; with a price too, it goes straight to the review. */
void amount_open(const struct order *order);
