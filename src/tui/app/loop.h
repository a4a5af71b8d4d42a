/* The main thread's life: show the top screen, sleep until something happens, act on it. */
#pragma once

#include "base/error.h"

/* Takes the terminal, or fails with a message if it won't do. */
MUST_USE bool loop_open(bool is_plain, struct error *error);

/* Returns when the last screen has closed, or a signal or the end of the input says to stop. */
void loop_run(void);

/* Gives the terminal back. */
void loop_close(void);
