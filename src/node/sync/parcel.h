/* Putting events on one relay, and believing only what is read back. */
#pragma once

#include "net/client/net.h"

enum {
    PARCEL_MAX = 32
};

/* Events in the order of their track. */
struct parcel {
    struct event *events[PARCEL_MAX];
    int64_t positions[PARCEL_MAX];
    bool held[PARCEL_MAX]; /* the relay has sent it back */
    size_t count;
    bool was_resent; /* the relay lost some on their first way */
};

void parcel_clear(struct parcel *parcel);

size_t parcel_missing(const struct parcel *parcel);

/* About how many bytes its events have. */
size_t parcel_weight(const struct parcel *parcel);

/* Sends those that aren't held. `accepted` says whether each got an OK, which proves nothing. */
MUST_USE enum fault parcel_send(const struct parcel *parcel, struct mailbox *mailbox,
                                const struct url *relay, struct cancel *cancel, bool *accepted);

/* Asks the relay for those that aren't held, and marks what comes. */
MUST_USE enum fault parcel_look_up(struct parcel *parcel, struct mailbox *mailbox,
                                   const struct url *relay, struct cancel *cancel);

/* Sends those that aren't held and reads them back, a few times if the relay loses some. */
MUST_USE enum fault parcel_deliver(struct parcel *parcel, struct mailbox *mailbox,
                                   const struct url *relay, struct cancel *cancel);
