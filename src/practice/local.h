/* Founding a circle on built-in relays, for practice, tests and benchmarks. */
#pragma once

#include "node/admin/founding.h"
#include "practice/local_relay.h"

enum {
    LOCAL_RELAYS = 4
};

/* `{0}` has none running. */
struct local_relays {
    struct local_relay *items[LOCAL_RELAYS];
};

void local_relays_clear(struct local_relays *relays);
MUST_USE bool local_relays_start(struct local_relays *relays, struct error *error);

struct local_circle {
    const char *name;
    struct currency currency;
    size_t witnesses;
};

/* Its API is at that port of 127.0.0.1, and its rates are labelled as samples. */
MUST_USE bool local_circle_found(const struct local_circle *circle,
                                 const struct local_relays *relays, uint16_t api_port,
                                 const struct node_home *home, struct error *error);

/* Gives each witness of a circle just founded in the first home a home of its own. */
MUST_USE bool local_circle_share_out(struct node_home *const *homes, size_t count,
                                     struct error *error);
