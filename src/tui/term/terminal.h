/*
 * The terminal's modes and the signals that bear on them. However the program ends, it is
 * restored.
 */
#pragma once

#include "base/lang.h"

/* Takes keys one by one, unechoed. Standard input need not be a terminal. */
void terminal_open(void);
void terminal_close(void);

/* Sets what is written to undo a back end's own modes, also after a crash. */
void terminal_set_farewell(const char *text);

/* Stops the process as Ctrl-Z does, with the terminal restored until it goes on. */
void terminal_suspend(void);

void terminal_write(const char *text);

struct window_size {
    size_t width;
    size_t height;
};

struct window_size terminal_size(void);

enum terminal_event {
    TERMINAL_INPUT = 1 << 0,
    TERMINAL_WOKEN = 1 << 1,
    TERMINAL_DISTURBED = 1 << 2, /* resized, or used by another program: draw it all again */
    TERMINAL_SUSPEND = 1 << 3,
    TERMINAL_END = 1 << 4,
};

/* Sleeps until there are events, which it gives as a set, or for `ms` if that is above 0. */
unsigned terminal_wait(int64_t ms, bool wants_input);

/* Ends that wait with TERMINAL_WOKEN. Any thread may call it. */
void terminal_wake(void);
