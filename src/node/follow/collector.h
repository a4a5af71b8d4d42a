/* The thread that books the notes and acts which wallets leave on the circle's relays, and watches
 * for blocks that a second copy of this node has signed. */
#pragma once

/* Takes the desk, and runs until it stops. */
void *collector_run(void *argument);
