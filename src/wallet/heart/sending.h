/* Sending a signed act, and proving what came of it. It can be repeated. */
#pragma once

#include "core/nostr/event.h"
#include "wallet/heart/reading.h"
#include "wallet/text/summary.h"

enum act_status {
    ACT_PENDING, /* it may yet be booked */
    ACT_LODGED,  /* a recovery, or a vote on one: the relays hold it for the witnesses */
    ACT_REFUSED,
    ACT_EXPIRED, /* proven never to be booked */
    ACT_BOOKED,  /* in a final block */
};

/* A plain value. */
struct act_result {
    struct act act;
    enum act_status status;
    int64_t height;    /* that books it */
    bool is_on_relays; /* the node didn't take it, and will find it there */
    bool lacks_title;  /* of a project: no relay took it */
    struct error why;  /* unless it is booked */
};

/* `events` are an act and any title. It fails only before anything is sent. */
MUST_USE bool act_send(struct act_result *result, struct wallet *wallet,
                       const struct event_list *events, struct patience patience,
                       struct error *error);

/* As JSON spells it: a payment that is booked is "paid". */
const char *act_status_name(const struct act_result *result);

enum outcome act_outcome(const struct act_result *result);

/* The proposal that a booked or lodged act makes or votes on, as it is stored now. */
MUST_USE bool act_proposal(struct heart_proposal *proposal, struct wallet *wallet,
                           const struct act_result *result);

void summary_of_result(struct summary *summary, struct wallet *wallet,
                       const struct act_result *result);
