/* The thread that books the notes which wallets leave on the circle's relays, and watches for
 * blocks that a second copy of this node has signed. */
#pragma once

/* Takes the node, and runs until it stops. */
void *collector_run(void *argument);
