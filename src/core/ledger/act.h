/* Acts: founding a circle, and asking to join one. What these return is unsigned. */
#pragma once

#include "core/nostr/event.h"

MUST_USE struct event *act_found(const struct key *founder, const struct key *proposer,
                                 int64_t now);

/* Whether it is this circle's found act, signed. Gives the author of block 1. */
MUST_USE bool act_is_found(const struct event *event, const struct digest *circle,
                           struct key *proposer);

MUST_USE struct event *act_join(const struct digest *circle, const struct key *applicant,
                                int64_t now);

/* Whether its author asks to join this circle. Judges neither the id nor the signature. */
bool act_is_join(const struct event *event, const struct digest *circle);

/* Returned by value, and lasts until the end of the statement. */
struct waiting_code {
    char text[8];
};

/* Such as "482-913": an applicant reads it to the operator, who finds it on the waiting list. */
struct waiting_code act_waiting_code(const struct digest *circle, const struct key *applicant);
