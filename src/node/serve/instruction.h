/*
 * What the operator asks to have booked. An instruction is a row, so a command needs no route into
 * the running node; and when none runs, the command starts one for a moment. Each can be repeated.
 */
#pragma once

#include "node/errands/errand.h"
#include "node/home/setup.h"

struct instruction {
    enum errand_type type; /* ERRAND_ADMIT or a later one */
    struct key key;
    bool has_limit;
    struct amount limit;
    const struct url *url;
    const char *relay_operator; /* or NULL to remove the relay */
    const struct appointment *appointment;
};

/* Gives the height that books it. ERROR_NOT_FINAL means that it is booked, and will be sent on. */
MUST_USE bool instruction_carry_out(const struct instruction *instruction, struct node_home *home,
                                    struct db *db, const struct node_setup *setup,
                                    struct cancel *cancel, int64_t *height, struct error *error);
