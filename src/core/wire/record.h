/* The circle record: a copy of the mirror that points to the log, and never stands in for it. */
#pragma once

#include "core/ledger/office.h"

/* What the founder signs, once, to bind the circle's id to its genesis. */
struct digest record_genesis_message(const struct pin *pin);

/* The unsigned event, by the circle key. */
MUST_USE struct event *record_to_event(const struct office *office,
                                       const struct signature *by_founder, int64_t now);

/* The height of the mirror that it claims to copy, or 0. Of valid records the highest wins. */
int64_t record_claimed_height(const struct event *event);

/* Whether it is signed by the office's circle key, and says what the office's mirror says. */
bool record_holds(const struct event *event, const struct office *office);

/* Less than that, for when there is no office: whether this key signed it for this circle. */
bool record_is_of(const struct event *event, const struct pin *pin, const struct key *circle_key);
