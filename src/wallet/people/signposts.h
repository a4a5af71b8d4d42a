/* Keeping what circles' signposts say. */
#pragma once

#include "core/nostr/event.h"
#include "wallet/home/wallet.h"

/*
 * Takes up the office's signpost if it is among these authentic events, and is news. Its names go
 * to members who have none of their own, and only the home's own circle names partners.
 */
void signposts_take(struct wallet *wallet, const struct office *office,
                    const struct event_list *events);
