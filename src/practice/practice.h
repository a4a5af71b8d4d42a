/* Two circles to practise in, with relays and made-up members, all in this process. */
#pragma once

#include "base/clock.h"
#include "core/ledger/link.h"

#include <stdio.h>

enum {
    PRACTICE_CIRCLES = 2
};

struct practice;

/* All is listening and published when this returns. `log`, which may be NULL, hears the members. */
MUST_USE struct practice *practice_new(FILE *log, struct cancel *cancel, struct error *error);

/* Stops it, and removes its files. */
void practice_free(struct practice *practice);
DEFINE_OWNED(practice)

struct link practice_link(const struct practice *practice, size_t circle);
struct cast *practice_cast(const struct practice *practice, size_t circle);

/* Has a member of the link's circle pay an address or a request, a moment later. */
MUST_USE bool practice_take_request(struct practice *practice, const char *text,
                                    struct error *error);

/* Lets the members do what is due. Call it a few times a second. */
void practice_tick(struct practice *practice);
