/* Finding a circle that has moved. All that comes of it is new hints. */
#pragma once

#include "core/ledger/office.h"

#define DIRECTORY_NAME "main"

struct hints {
    struct url urls[RELAYS_MAX]; /* well-formed; whether they are allowed is asked apart */
    size_t count;
};

/* The key that the specification lets name the root relays. */
struct key directory_root_key(void);

/* The root relays, if the event is the main directory and `root` signed it. */
MUST_USE bool directory_relays(struct hints *hints, const struct event *event,
                               const struct key *root);

/* The relays, if the event is a record of the pinned circle and `circle_key` signed it. */
MUST_USE bool directory_circle_relays(struct hints *hints, const struct event *event,
                                      const struct pin *pin, const struct key *circle_key);
