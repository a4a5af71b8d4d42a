/* What the commands for listings, messages and people share. */
#pragma once

#include "cli/io/command.h"
#include "reader/prove/trawl.h"
#include "wallet/market/adverts.h"

/* Makes those that a search has found the call's `listings`. */
void show_adverts(struct call *call, const struct catalogue *catalogue);

/* Says how a read went. One that fell short ends as unknown, and only grave trouble fails. */
MUST_USE bool show_haul(struct call *call, struct haul haul, const struct error *trouble,
                        struct error *error);
