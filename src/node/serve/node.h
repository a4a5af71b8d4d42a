/*
 * A running node. The booker's thread owns the ledger and never waits for the network; every other
 * part brings errands to its desk, or carries away what it has committed:
 *
 *     endpoint      the API's requests
 *     collector     notes and acts found on the relays
 *     clerk         the operator's instructions
 *     leg checkers  check a note against another circle's relays, and bring it back
 *     leg closers   the answers to our xouts
 *     filler        fills the relays that the Heart adds
 *     muster        pings the other witnesses, and sees when new ones or a deputy are due
 *     publisher     a feeder and an inspector for each relay; holds answers until they are final
 *     rates         keeps them fresh
 */
#pragma once

#include "node/booking/booker.h"
#include "node/home/keyset.h"

enum {
    NODE_THREADS_MAX = 8
};

struct node {
    struct node_setup setup;
    struct keyset keyset;
    struct desk *desk;
    struct booker_setup parts;
    pthread_t threads[NODE_THREADS_MAX];
    size_t thread_count;
};

/* Loads the ledger and starts the threads. It signs once the relays have shown the tip. */
MUST_USE struct node *node_start(const struct node_setup *setup, struct error *error);

/* Starts one only until all that it holds is published. ERROR_NOT_FINAL if that can't be done. */
MUST_USE bool node_publish_all(const struct node_setup *setup, struct cancel *cancel,
                               struct error *error);

/* Stops its threads while its relay and its API are still up, which a leader needs. */
void node_stop(struct node *node);

/* Answers every errand that is left, and stops. */
void node_free(struct node *node);
DEFINE_OWNED(node)
