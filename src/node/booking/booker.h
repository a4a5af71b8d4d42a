/* The one thread that signs blocks and seals. */
#pragma once

/* Takes the node, and runs until it stops. */
void *booker_run(void *argument);
