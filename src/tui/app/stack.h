/* The stack of screens, as the main loop, the back ends and the jobs see it. */
#pragma once

#include "tui/app/screen.h"
#include "tui/view/view_parts.h"

struct screen;

/* Sets what is refreshed and described before each screen is. It has no state. */
void stack_set_frame(const struct screen_type *frame);

bool stack_is_empty(void);

/* Has the top screen fill a view of which the size is set, after any refresh that is due. */
void stack_describe(struct view *view);

/* Edits a field of the top screen. Its `changed` runs before the next description. */
enum edit stack_edit(struct field *field, struct press press);

void stack_drop_notice(void);

/* Frees the closed screens that nothing holds. No view may be left that describes one. */
void stack_sweep(void);

/* Keeps the screen that has this state, or else the top one, from being freed. */
struct screen *stack_hold(const void *state);
void screen_release(struct screen *screen);
bool screen_is_closed(const struct screen *screen);

/* Closes the screen that has this state, wherever it is in the stack. */
void stack_remove(const void *state);

/* The state of the top screen, or NULL. */
void *stack_top_state(void);
