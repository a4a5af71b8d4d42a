/*
 * A running node. The booker's thread owns the ledger and never waits for the network; every other
 * part brings it errands, or carries away what it has committed:
 *
 *     endpoint      the API's requests
 *     collector     notes found on the relays
 *     clerk         the operator's instructions
 *     leg checkers  check a note against another circle's relays, and bring it back
 *     leg closers   the answers to our xouts
 *     publisher     a feeder and an inspector for each relay; holds answers until they are final
 *     rates         keeps them fresh
 */
#pragma once

#include "node/booking/errand.h"
#include "node/home/keyset.h"
#include "node/home/setup.h"
#include "node/ledger/ledger.h"

enum {
    NODE_THREADS_MAX = 8
};

/* Shared by its parts. Unless a field says otherwise, it doesn't change while any of them runs. */
struct node {
    struct node_setup setup;
    struct pin pin;
    struct keyset keyset;
    struct ledger *ledger;
    struct cancel *stop;

    struct queue *errands;        /* for the booker */
    struct recent_blocks *recent; /* from the booker, for the feeders */
    struct publisher *publisher;
    struct leg_checkers *leg_checkers;
    struct leg_closers *leg_closers;

    _Atomic int64_t signed_elsewhere; /* a height that our keys have signed elsewhere, or 0 */

    pthread_t threads[NODE_THREADS_MAX];
    size_t thread_count;

    pthread_mutex_t lock; /* of the next two */
    bool signing;
    struct error trouble;
};

/* Loads the ledger and starts the threads. It signs once the relays have shown the tip. */
MUST_USE struct node *node_start(const struct node_setup *setup, struct error *error);

/* Starts one only until all that it holds is published. ERROR_NOT_FINAL if that can't be done. */
MUST_USE bool node_publish_all(const struct node_setup *setup, struct cancel *cancel,
                               struct error *error);

/* Answers every errand that is left, and stops. */
void node_free(struct node *node);
DEFINE_OWNED(node)

/* Hands an errand to the booker. Its report comes later, or at once if the node is busy. */
void node_submit(struct node *node, struct errand *errand);

/* The same, but waits for the answer. */
MUST_USE struct answer node_ask(struct node *node, struct errand *errand);

/* Signs a note within the circle for the request's receiver, amount and ref, and has it booked. */
MUST_USE bool node_pay(struct node *node, const struct signer *payer, const struct link *request,
                       const struct salt *salt, struct error *error);

/* Whether it signs now. If not, `trouble` says why, or has ERROR_NONE while it starts. */
bool node_is_signing(struct node *node, struct error *trouble);

/* Waits until it does. False if it stops first. */
bool node_await_signing(struct node *node);

/* For the booker: NULL when it signs. Each change is logged. */
void node_set_trouble(struct node *node, const struct error *trouble);

#define node_log(node, ...) setup_log(&(node)->setup, __VA_ARGS__)
#define node_connect(node) setup_connect(&(node)->setup)

/* For `ms`, or until the node stops. */
struct patience node_patience(const struct node *node, int64_t ms);

/* Until the node stops. */
struct patience node_lifetime(const struct node *node);
