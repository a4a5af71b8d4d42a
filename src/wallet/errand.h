/* What a list of events that is carried to or from a signing box is for. */
#pragma once

#include "core/event_list.h"
#include "wallet/wallet.h"

enum errand {
    ERRAND_PAY,  /* any number of notes */
    ERRAND_JOIN, /* one act */
    ERRAND_NAME, /* a profile, and then a home */
};

/* Refuses any other kinds, another author than the home's key, and another circle. */
MUST_USE bool errand_of(enum errand *errand, const struct event_list *events,
                        const struct wallet *wallet, struct error *error);

MUST_USE bool errand_check_signatures(const struct event_list *events, struct error *error);
