/* The running jobs, as the main loop sees them. */
#pragma once

#include "base/lang.h"

/* Calls `done` for each job whose work has returned. */
void jobs_finish(void);

/* Cancels the jobs of closed screens. */
void jobs_tend(void);

/* Whether one runs that will end by itself. */
bool jobs_are_awaited(void);

/* Cancels all and gives them a moment to end. False if one is still running. */
bool jobs_stop(void);
