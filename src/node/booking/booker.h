/* The one thread that signs blocks and seals. */
#pragma once

#include "node/errands/desk.h"

/* All of it outlives the thread. */
struct booker_setup {
    struct desk *desk;
    const struct keyset *keyset;
    struct recent_blocks *recent;
    struct publisher *publisher;
    struct leg_checkers *leg_checkers;
    struct leg_closers *leg_closers;
};

/* Takes the setup, and runs until the node stops. Then it closes the queue and the publisher. */
void *booker_run(void *argument);
