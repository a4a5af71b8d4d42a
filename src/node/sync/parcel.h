/* Putting events on one relay, and believing only what is read back. */
#pragma once

#include "net/client/net.h"
#include "node/ledger/notices.h"

enum {
    PARCEL_MAX = 32
};

/* Events in the order of their track. */
struct parcel {
    struct event *events[PARCEL_MAX];
    int64_t positions[PARCEL_MAX];
    bool held[PARCEL_MAX]; /* the relay has sent it back */
    size_t count;
    enum fault refusal; /* why a delivery left some that aren't held */
};

void parcel_clear(struct parcel *parcel);

/* Fills an empty parcel with the first stored events from above `after` up to `last`. */
void parcel_load(struct parcel *parcel, struct db *db, enum track track, int64_t after,
                 int64_t last);

/* Adds at most `count` of those to one that has room. */
void parcel_load_some(struct parcel *parcel, struct db *db, enum track track, int64_t after,
                      int64_t last, size_t count);

size_t parcel_missing(const struct parcel *parcel);

/* Whether a relay may rightly lack it, since it has a newer one. */
bool parcel_may_be_replaced(const struct event *event);

/* Asks the relay for those that aren't held, and marks what comes. */
MUST_USE enum fault parcel_look_up(struct parcel *parcel, struct mailbox *mailbox,
                                   const struct url *relay, struct cancel *cancel);

/* Sends those that aren't held and reads them back, a few times if the relay loses some. */
MUST_USE enum fault parcel_deliver(struct parcel *parcel, struct mailbox *mailbox,
                                   const struct url *relay, struct cancel *cancel);
