/*
 * The stack of screens, of which the top one is shown. All but screen_wake() is the main thread's.
 */
#pragma once

#include "tui/view/view.h"

/* Only `describe` is required. It runs after every key, and must only read. */
struct screen_type {
    void (*describe)(void *state, struct view *view);

    /* Reads the store: before it is first shown, on coming back to the top, and when woken. */
    void (*refresh)(void *state);

    /* Frees the state, once the screen is closed and its jobs have ended. */
    void (*free)(void *state);
};

void screen_open(const struct screen_type *type, void *state);

/* The same for a step on the way to a result, after which nobody wants to come back to it. */
void screen_open_step(const struct screen_type *type, void *state);

/* Closes the top screen. Its state lasts until the running callback returns. */
void screen_close(void);

/* The same as an action. */
void screen_back(void *state);

/* Closes all above the screen that has this state, or above the first screen for NULL. */
void screen_back_to(const void *state);

/* Closes the steps that are on top. */
void screen_close_steps(void);

/* Closes them all. Unless another is opened, the program ends. */
void screen_close_all(void);

/* Gives the keys to the top screen's field with this index, as after an error in it. */
void screen_focus(size_t index);

/* Shows a line until the next key. */
void screen_notice(enum style style, const char *format, ...) PRINTF_LIKE(2, 3);

void screen_bell(void);

/* Asks the terminal to put the text on the clipboard. Not all do: see dialog_copy(). */
void screen_copy(const char *text);

/* Has the top screen refreshed and shown again. Any thread may call it. */
void screen_wake(void);
