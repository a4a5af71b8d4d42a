/* All that can be done in a view, as a numbered menu. */
#pragma once

#include "tui/view_parts.h"

enum choice_kind {
    CHOICE_ROW,
    CHOICE_PAGE,
    CHOICE_ACTION,
    CHOICE_FIELD,
    CHOICE_QR,
};

struct choice {
    enum choice_kind kind;
    size_t index;   /* of the row, the page's first row, the action or the field */
    int64_t number; /* that chooses it; -1 for a row that is only there to be read */
    int32_t key;    /* that chooses it too, or PRESS_NONE */
    struct row label;
};

struct menu {
    struct choice *choices;
    size_t count;
    int64_t last_number;
};

void menu_clear(struct menu *menu);
struct menu menu_of(const struct view *view);

/* NULL unless the answer is a choice's number or letter. */
const struct choice *menu_find(const struct menu *menu, const char *answer);

/* Any but a field. */
void choice_take(const struct view *view, const struct choice *choice);
