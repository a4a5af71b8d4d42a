/* All that can be done in a view, as a numbered menu. */
#pragma once

#include "tui/view/view_parts.h"

enum pick_kind {
    PICK_ROW,
    PICK_PAGE,
    PICK_ACTION,
    PICK_FIELD,
    PICK_QR,
};

struct pick {
    enum pick_kind kind;
    size_t index;   /* of the row, the page's first row, the action or the field */
    int64_t number; /* that chooses it; -1 for a row that is only read, or an unannounced key */
    int32_t key;    /* that chooses it too, or PRESS_NONE */
    struct row label;
};

struct menu {
    struct pick *picks;
    size_t count;
    int64_t last_number;
};

void menu_clear(struct menu *menu);
struct menu menu_of(const struct view *view);

/* NULL unless the answer is the number or letter of one. */
const struct pick *menu_find(const struct menu *menu, const char *answer);

/* Any but a field. */
void pick_take(const struct view *view, const struct pick *pick);
