/* Orders that come from a shop's code, typed or scanned. */
#pragma once

#include "core/wire/pay_code.h"
#include "wallet/pay/order.h"

/* The request that a short link stands for, if the home knows its circle. It needs no network. */
MUST_USE bool short_link_address(struct wallet *wallet, const char *text, struct link *to,
                                 struct error *error);

/* As order_address(), but `shop` may also be words of the name of just one member. */
MUST_USE bool order_address_shop(struct order *order, struct wallet *wallet, const char *shop,
                                 const char *code, struct patience patience, struct error *error);

/* Gives an order that has its receiver the code's ref and price. */
MUST_USE bool order_set_code(struct order *order, const char *typed, struct error *error);
