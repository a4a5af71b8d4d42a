/* The thread that brings one relay up to date and keeps it so. */
#pragma once

#include "node/serve/node.h"
#include "node/sync/progress.h"

struct feeder;

struct feeder_setup {
    struct node *node;
    struct url relay;
    size_t index; /* among the office's relays */
    struct relay_progress progress;

    /* Told, on the feeder's thread, what has been read back. */
    void (*report)(void *context, size_t index, const struct relay_progress *progress);
    void *context;
};

MUST_USE struct feeder *feeder_new(const struct feeder_setup *setup);

/* Stops it, without waiting for the relay. */
void feeder_free(struct feeder *feeder);

/* Says up to where each track is committed. */
void feeder_announce(struct feeder *feeder, const int64_t ends[TRACK_COUNT]);
