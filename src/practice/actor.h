/* A made-up member, who signs real notes and has a real attested name. */
#pragma once

#include "node/errands/desk.h"

struct actor_part {
    const char *name;
    int64_t price;     /* of what they ask to be paid for, or 0 */
    const char *wares; /* the request's memo */
};

struct actor {
    const struct actor_part *part;
    struct signer *signer;
};

/* Makes a key, joins, and publishes the name. Free `signer` even if it fails. */
MUST_USE bool actor_enter(struct actor *actor, struct desk *desk, struct cancel *cancel,
                          struct error *error);

/* Pays the link's amount to its receiver, with its ref. */
MUST_USE bool actor_pay(const struct actor *actor, struct desk *desk, const struct link *request,
                        struct error *error);

/* Their address, or with `asks` their request, which is an address if they have no price. */
struct link actor_link(const struct actor *actor, const struct office *office, bool asks);
