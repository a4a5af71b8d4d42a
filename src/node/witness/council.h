/* The thread that owns a node's ledger: alone if its keys suffice, and else among the witnesses. */
#pragma once

#include "node/booking/booker.h"

enum {
    /*
     * By then no vote that a restored home has lost can still count: twice the clocks' tolerance.
     */
    RESTORED_WAIT_S = 240
};

/*
 * Takes a booker_setup, and runs until the node stops. Then it closes the queue and the publisher.
 */
void *council_run(void *argument);
