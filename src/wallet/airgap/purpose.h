/* What a list of events that is carried to or from a signing box is for. */
#pragma once

#include "core/nostr/event_list.h"
#include "wallet/home/wallet.h"

enum purpose {
    PURPOSE_PAY,  /* any number of notes */
    PURPOSE_JOIN, /* one act */
    PURPOSE_NAME, /* a profile, and then a home */
};

/* Refuses any other kinds, another author than the home's key, and another circle. */
MUST_USE bool purpose_of(enum purpose *purpose, const struct event_list *events,
                         const struct wallet *wallet, struct error *error);

MUST_USE bool signatures_check(const struct event_list *events, struct error *error);
