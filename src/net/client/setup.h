/* A net with another resolver or other deadlines than the usual ones. */
#pragma once

#include "net/client/lookup.h"
#include "net/client/net.h"

struct net_setup {
    resolver *resolve;
    int64_t address_ms; /* for one address to take the connection, when another is left to try */
    int64_t connect_ms; /* from the name to a relay's upgrade */
    int64_t call_ms;    /* for a whole HTTP call */
    int64_t clogged_ms; /* for which a full mailbox may hold up others on the same connection */
    int64_t idle_ms;    /* after which a connection without requests is closed */
    int64_t reuse_ms;   /* the same for HTTP: less than servers allow, who count each one */
};

struct net_setup net_usual_setup(void);

MUST_USE struct net *net_new_with(const struct net_setup *setup, struct error *error);
