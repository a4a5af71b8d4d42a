/* Changing a circle's relays or its API, which takes a roles entry. */
#pragma once

#include "node/errands/errand.h"
#include "node/home/setup.h"

struct roster_change {
    enum errand_type type; /* ERRAND_RELAY or ERRAND_API */
    const struct url *url;
    const char *operator_name; /* of a relay; NULL removes it, and "" makes it an archive */
};

/* NULL if the office doesn't list it. */
const struct office_relay *roster_find_relay(const struct office *office, const struct url *relay);

/* Whether the office is as the change would leave it. */
bool roster_has_change(const struct office *office, const struct roster_change *change);

/* The office that a roles entry at `height` would book, or NULL and the rule that it breaks. */
MUST_USE struct office *roster_changed(const struct office *office,
                                       const struct roster_change *change, int64_t height,
                                       struct error *error);

/* Stores the names that the listed relays have, as far as they answer. */
void roster_gather_names(const struct node_setup *setup, struct db *db, const struct office *office,
                         struct cancel *cancel);

/* Tries a relay, sends it everything and reads it back, as must be done before it is listed. */
MUST_USE bool roster_fill_relay(const struct node_setup *setup, struct db *db,
                                const struct office *office, const struct url *relay,
                                struct cancel *cancel, struct error *error);
