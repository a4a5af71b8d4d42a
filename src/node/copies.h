/* Putting events on one relay, and believing only what is read back. */
#pragma once

#include "net/net.h"

enum {
    PARCEL_MAX = 32
};

/* Events in the order of their track. */
struct parcel {
    struct event *events[PARCEL_MAX];
    int64_t positions[PARCEL_MAX];
    bool held[PARCEL_MAX]; /* the relay has sent it back */
    size_t count;
};

void parcel_clear(struct parcel *parcel);

size_t parcel_missing(const struct parcel *parcel);

/* Asks the relay for those that aren't held, and marks what comes. */
MUST_USE enum fault parcel_look_up(struct parcel *parcel, struct mailbox *mailbox,
                                   const struct url *relay, struct cancel *cancel);

/* Sends those that aren't held and reads them back, a few times if the relay loses some. */
MUST_USE enum fault parcel_deliver(struct parcel *parcel, struct mailbox *mailbox,
                                   const struct url *relay, struct cancel *cancel);
