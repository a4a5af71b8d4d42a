/* Signed events that have come back from a signing box. Sending them can be repeated. */
#pragma once

#include "wallet/airgap/signable.h"
#include "wallet/heart/sending.h"
#include "wallet/payroll/batch.h"
#include "wallet/people/membership.h"

/* Starts as `{0}`, and may be handed to another thread. */
struct signed_file {
    struct event_list events; /* each once; notes in their payroll's order */
    const struct signable *kind;
    struct batch batch;         /* a row for each note */
    int64_t starts;             /* of the latest note */
    enum membership membership; /* once a request to join is sent */
    struct act_result act;      /* once any other act is */
};

void signed_file_clear(struct signed_file *signed_file);

/* Checks all of it, and stores nothing. */
MUST_USE bool signed_file_read(struct signed_file *signed_file, struct wallet *wallet,
                               const struct buf *file, struct error *error);

/* Makes its notes this home's payments, all or none. Then see batch_follow(). */
MUST_USE bool signed_file_store(struct signed_file *signed_file, struct wallet *wallet,
                                struct error *error);

/* Whether the circle would say that it is too early, as far as this machine can tell. */
bool signed_file_is_early(const struct signed_file *signed_file, struct wallet *wallet);

/* Sleeps until its notes start. False if the patience ends first. */
bool signed_file_await(const struct signed_file *signed_file, struct wallet *wallet,
                       struct patience patience);
