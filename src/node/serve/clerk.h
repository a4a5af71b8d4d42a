/* The node's side of instruction.h: it answers the bell, and carries instructions out. */
#pragma once

/* A thread, which takes the booker's setup. */
void *clerk_run(void *argument);
