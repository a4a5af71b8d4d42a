/*
 * Standard input as presses. It is decoded here and not by ncurses, so that a passphrase passes
 * through guarded memory alone, and so that a paste is known also where the terminal doesn't say.
 */
#pragma once

#include "tui/term/press.h"

/* What the keys' timing can tell. */
enum input_source {
    INPUT_KEYS,   /* text that comes all at once was pasted */
    INPUT_LINES,  /* the same, but for one whole line: some terminals send nothing less */
    INPUT_SCRIPT, /* not a terminal, so nothing */
};

struct input;

MUST_USE struct input *input_new(enum input_source source);
void input_free(struct input *input);
DEFINE_OWNED(input)

/* Reads what has come, once all before it has been taken. False when no more can come. */
MUST_USE bool input_fill(struct input *input);

bool input_is_empty(const struct input *input);

/* Takes the next, whose code may be PRESS_NONE. */
struct press input_take(struct input *input);
