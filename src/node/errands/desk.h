/* Where a node's threads meet its booker: they leave errands, and learn whether it signs. */
#pragma once

#include "node/errands/queue.h"
#include "node/home/setup.h"
#include "node/ledger/ledger.h"

/* Unless a field says otherwise, it doesn't change while any of those threads runs. */
struct desk {
    const struct node_setup *setup;
    struct pin pin;
    struct ledger *ledger;
    struct queue *errands;
    struct cancel *stop;

    _Atomic bool is_alone;            /* its keys make a quorum by themselves */
    _Atomic bool is_following;        /* none of them is in office */
    _Atomic int64_t signed_elsewhere; /* a height that our keys have signed elsewhere, or 0 */

    pthread_mutex_t lock; /* of the next two */
    bool signing;
    struct error trouble;
};

/* It takes over the ledger, which must have its first block. */
MUST_USE struct desk *desk_new(const struct node_setup *setup, struct ledger *ledger);
void desk_free(struct desk *desk);
DEFINE_OWNED(desk)

/* Hands an errand to the booker, and waits for the answer. */
MUST_USE struct answer desk_ask(struct desk *desk, struct errand *errand);

/* Signs a note within the circle for the request's receiver, amount and ref, and has it booked. */
MUST_USE bool desk_pay(struct desk *desk, const struct signer *payer, const struct link *request,
                       const struct salt *salt, struct error *error);

/* Whether it signs now. If not, `trouble` says why, or has ERROR_NONE while it starts. */
bool desk_is_signing(struct desk *desk, struct error *trouble);

/* Waits until it does. False if the node stops first. */
bool desk_await_signing(struct desk *desk);

/* For the booker: NULL when it signs. Each change is logged. */
void desk_set_trouble(struct desk *desk, const struct error *trouble);

/* For the booker: it is in order, and doesn't sign because the office doesn't name its key. */
void desk_set_following(struct desk *desk);

/* For `ms`, which may be NEVER, or until the node stops. */
struct patience desk_patience(const struct desk *desk, int64_t ms);
