/* Signed events that have come back from a signing box. Sending them can be repeated. */
#pragma once

#include "wallet/batch.h"
#include "wallet/errand.h"

/* Starts as `{0}`, and may be handed to another thread. */
struct satchel {
    struct event_list events; /* each once; notes in their payroll's order */
    enum errand errand;
    struct batch batch; /* a row for each note */
    int64_t starts;     /* of the latest note */
};

void satchel_clear(struct satchel *satchel);

/* Checks all of it, and stores nothing. */
MUST_USE bool satchel_read(struct satchel *satchel, struct wallet *wallet, const struct buf *file,
                           struct error *error);

/* Makes its notes this home's payments, all or none. Then see batch_follow(). */
MUST_USE bool satchel_store(struct satchel *satchel, struct wallet *wallet, struct error *error);

/* Whether the circle would say that it is too early, as far as this machine can tell. */
bool satchel_is_early(const struct satchel *satchel, struct wallet *wallet);

/* Sleeps until its notes start. False if the patience ends first. */
bool satchel_await(const struct satchel *satchel, struct wallet *wallet, struct patience patience);

/* Publishes the events of ERRAND_NAME. */
MUST_USE bool satchel_send_name(const struct satchel *satchel, struct wallet *wallet,
                                struct patience patience, struct error *error);
