/* Connections to relays, shared by the requests of one URL and rights. For the net's thread. */
#pragma once

#include "net/client/hub.h"

enum {
    SUBSCRIPTIONS_MAX = 10,
    STRAY_BYTES_MAX = 64 << 20, /* skipped in a row, before the connection is dropped */
};

/* Takes the request. */
void connections_add(struct net *net, struct request *request);

/* Moves each on, and ends those that are over. Gives the time to tend them again. */
int64_t connections_tend(struct net *net, bool has_closures);

/* No request may be left on any. */
void connections_close(struct net *net);
