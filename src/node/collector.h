/* The thread that books the notes which wallets leave on the circle's relays. */
#pragma once

/* Takes the node, and runs until it stops. */
void *collector_run(void *argument);
