/*
 * The way from a URL to an open channel: guard, name, each address in turn. For the net's thread.
 */
#pragma once

#include "net/client/channel.h"
#include "net/client/hub.h"

struct dial {
    LIST_ENTRY(dial) link;
    struct net *net;
    struct url url; /* that is really dialled */
    bool allow_local;
    int64_t deadline; /* the owner may move it */
    enum fault fault; /* once set, it is over; the owner may set it too */
    struct channel channel;

    struct lookup *lookup; /* while the name is being resolved */
    struct address_list addresses;
    size_t tried;
    int64_t address_deadline;
    bool tls_failed;
};

void dial_start(struct dial *dial, struct net *net, const struct url *url, bool allow_local,
                int64_t deadline);
void dial_clear(struct dial *dial);

/* Moves on and reads. The end of an open channel is no fault yet: what came before it counts. */
void dial_advance(struct dial *dial);

/* Sends the output, and gives the time at which it must be advanced again. */
int64_t dial_flush(struct dial *dial);

/* Adds to the output a request's first line and the headers that every request has. */
void dial_begin_request(struct dial *dial, const char *method, const char *target);

/* Sleeps until `due`, or until `bell` or one of the net's channels is ready. True for the bell. */
bool dials_wait(struct net *net, int bell, int64_t due);
