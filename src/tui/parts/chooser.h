/* A screen that lists a few things to do, each with its key. */
#pragma once

#include "tui/view/view.h"

/* Texts are marked with N_(). */
struct choice {
    int32_t key;
    const char *label;
    const char *purpose;
    void (*open)(void);
    bool (*applies)(void); /* or NULL for always */
};

struct chooser {
    void (*introduce)(struct view *view); /* the title and whatever goes above the list; or NULL */
    const struct choice *choices;
    size_t count;
};

/* `chooser` is kept, and must last. */
void chooser_open(const struct chooser *chooser);

/* The choice with this index among those that apply, or NULL. */
const struct choice *chooser_at(const struct chooser *chooser, size_t index);

/* Offers the choice on its key, in any view. */
void choice_offer(struct view *view, const struct choice *choice, bool is_announced);
