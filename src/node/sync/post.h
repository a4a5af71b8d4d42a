/*
 * What the publisher shares with one relay's two threads: the feeder, which sends what is new, and
 * the inspector, which sees that the relay keeps it.
 */
#pragma once

#include "base/thread.h"
#include "node/home/setup.h"
#include "node/sync/progress.h"
#include "node/sync/recent.h"
#include "reader/sample/tally.h"

struct post {
    /* Fixed while the threads run */
    const struct node_setup *setup;
    const struct office *office;
    struct recent_blocks *recent;
    struct url relay;
    struct cancel *stop;
    struct cancel *news;  /* wakes the feeder */
    struct cancel *alert; /* wakes the inspector */

    /* Each is called with the lock held: after any change below, and for more notices. */
    void (*report)(void *context, struct post *post);
    void (*announce)(void *context, int64_t last_notice);
    void *context;

    pthread_mutex_t *lock; /* the publisher's, of the rest */
    int64_t ends[TRACK_COUNT];
    int64_t held[TRACK_COUNT];
    enum fault feeder_fault;
    bool passed_over; /* a notice that matters, which the inspector hasn't looked into yet */
    int64_t lacking;
    enum fault inspector_fault;
    struct relay_tally tally; /* that isn't stored yet */
};

/* Each takes a post, and runs until its `stop` and the thread's own flag are raised. */
void *feeder_run(void *argument);
void *inspector_run(void *argument);
