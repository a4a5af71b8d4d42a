/* Fetching all that a hosted circle's other relays hold and this one lacks. */
#pragma once

#include "net/client/net.h"
#include "relay/writer.h"

struct refill {
    struct db *db; /* the relay's, for this thread to read */
    struct writer *writer;
    struct net *net;
    struct cancel *cancel;
    struct hosted_circle circle;
};

/*
 * Goes through the link's hints and the listed relays. It is done if one of them could be copied to
 * the end, and no height is missing below the highest that any has shown.
 */
MUST_USE bool refill_run(const struct refill *refill, struct error *error);
