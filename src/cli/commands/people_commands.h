/* What other commands show or ask about people's names. */
#pragma once

#include "cli/io/command.h"
#include "wallet/pay/order.h"

/* Makes the home's own verified name the call's output. */
void show_name(struct call *call);

struct signer;

/* After joining: offers to publish the name in the invitation. */
void offer_invited_name(struct call *call, const struct signer *signer);

/*
 * For a name that is no contact's: addresses the order to its one public match, but only if the
 * user is there to review it. Otherwise it leaves the error as it is.
 */
MUST_USE bool offer_public_match(struct call *call, const char *typed, struct order *order,
                                 struct error *error);
