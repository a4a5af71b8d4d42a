/* What each key does to a view in the window. */
#pragma once

#include "tui/view/view_parts.h"

/* As a back end's `press`. `step` is how far Page Down goes. */
bool window_press(const struct view *view, struct press press, size_t step);
