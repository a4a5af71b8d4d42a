/* The thread that fills each relay that the Heart has decided to add, and then has it listed. */
#pragma once

/* Takes the desk, and runs until the node stops. */
void *filler_run(void *argument);
