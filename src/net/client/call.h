/* HTTP calls, each on a connection of its own. For the net's thread. */
#pragma once

#include "net/client/hub.h"

enum {
    CALL_BODY_MAX = 4 << 20
};

/* Takes the request. */
void calls_add(struct net *net, struct request *request);

/* Moves each on, and ends those that are over or unwanted. Gives the time to tend them again. */
int64_t calls_tend(struct net *net, bool has_closures);
