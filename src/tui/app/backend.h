/* A way to present views and take keys for them. There are two: the window, and plain menus. */
#pragma once

#include "tui/term/input.h"
#include "tui/view/view_parts.h"

struct backend {
    bool is_plain;
    MUST_USE bool (*open)(struct error *error);
    void (*close)(void);

    /* Sets the terminal up again after a resize or a stop. May be NULL. */
    void (*recover)(void);

    void (*show)(const struct view *view);

    /* Acts on a press. True if the view has to be described again before the next. */
    bool (*press)(const struct view *view, struct press press);
};

extern const struct backend window_backend;
extern const struct backend plain_backend;
