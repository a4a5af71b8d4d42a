/*
 * The thread that shows the other witnesses that this one is there, and sees who else is. It asks
 * the booker for a change of witnesses once the new ones are ready, and for a deputy proposer.
 */
#pragma once

/* Takes a booker_setup, and runs until the node stops. */
void *muster_run(void *argument);
