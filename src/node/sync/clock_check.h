/*
 * Whether this machine's clock is ahead, judged by which dates the relays take. A block's time and
 * a seal can never be taken back, so one from the future would stall the circle until then.
 */
#pragma once

#include "keys/signer.h"
#include "net/client/net.h"

struct clock_check {
    struct net *net;
    bool allow_local;
    struct cancel *cancel;
    const struct signer *signer; /* of the trial events */
    const struct url *const *relays;
    size_t relay_count;    /* at most RELAYS_MAX */
    const struct url *api; /* this node's, or NULL: a relay there has no vote */
    int64_t now;
    int64_t past; /* a time that has surely come */
};

/* Each counts relays. One that shows nothing of its own clock is neither `right` nor `ahead`. */
struct clock_votes {
    size_t right; /* this clock isn't ahead of its own */
    size_t ahead;
    size_t takers; /* of an event dated now */
};

MUST_USE struct clock_votes clock_check_ask(const struct clock_check *check);

/* For relays that show no clock: whether they hold anyone's note, block or post of about now. */
MUST_USE bool clock_check_others_agree(const struct clock_check *check);

/* The error for a clock that the votes call ahead. Always false. */
bool clock_check_fail(struct error *error);
