/* HTTP calls. Each has a connection to itself, which the next may reuse. For the net's thread. */
#pragma once

#include "net/client/hub.h"

/* Takes the request. */
void calls_add(struct net *net, struct request *request);

/* Moves each on, and ends those that are over or unwanted. Gives the time to tend them again. */
int64_t calls_tend(struct net *net, bool has_closures);

/* No request may be left on any. */
void calls_close(struct net *net);
