/* Finding and replacing the copies that a relay has lost, or never had. */
#pragma once

#include "node/sync/parcel.h"

/* A relay that can't compare is read. */
enum repair_method {
    REPAIR_READ,            /* asks for every event, and so is a proof */
    REPAIR_COMPARE,         /* by NIP-77, which costs only what is missing, and takes its word */
    REPAIR_COMPARE_BRIEFLY, /* and of the events that go by id, only a hundred unless one is gone */
};

struct repair {
    enum repair_method method;
    const struct digest *circle; /* for comparing */
    struct db *db;
    struct mailbox *mailbox;
    const struct url *relay;
    struct cancel *cancel;
    bool repairs;              /* or only counts */
    int64_t last[TRACK_COUNT]; /* how far to look */
    bool gives_way;            /* pauses while blocks are being booked */

    /* Told the lowest height that the relay is known to lack, as that changes. May be NULL. */
    void (*report_lacking)(void *context, int64_t height);
    void *context;
};

struct repair_result {
    enum fault fault;      /* that ended it early */
    enum fault refusal;    /* why something that matters couldn't be put back */
    size_t missing;        /* when it was first asked for */
    size_t restored;       /* of those */
    size_t blocks_lacking; /* in the end */
    int64_t first_lacking; /* the lowest height of those, or 0 */
    bool has_read;
    bool may_have_names; /* that are newer than ours */
};

/* Checks that one relay has every stored event. */
MUST_USE struct repair_result repair_relay(const struct repair *repair);
