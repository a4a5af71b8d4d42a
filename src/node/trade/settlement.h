/* Deciding an xout that the other circle's node never answered, from that circle's sealed days. */
#pragma once

#include "node/errands/errand.h"
#include "reader/prove/reader.h"

struct settlement {
    struct reader *reader; /* of the receiver's circle */
    const struct note *note;
    int64_t sent_at; /* the time of the xout */
    struct cancel *cancel;
};

/*
 * Reads every block of the days on which the note could be booked. False if a seal or a block is
 * missing or has a rival. Otherwise `answered` is the height of the xin or rej; or it is 0, and
 * `findings` holds what the xundo rests on.
 */
MUST_USE bool settlement_read(const struct settlement *settlement, int64_t *answered,
                              struct findings *findings, struct error *error);
