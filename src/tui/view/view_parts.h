/* What a view holds once a screen has described itself: for the back ends, not for screens. */
#pragma once

#include "tui/view/view.h"

enum part_kind {
    PART_TEXT,
    PART_TABLE_ROW,
    PART_LARGE,
    PART_QR,
    PART_LINK,
    PART_FIELD,
    PART_LIST,
};

struct part {
    enum part_kind kind;
    char *label; /* or NULL */
    struct row row;
    struct field *field;
};

struct action {
    int32_t key;
    char *label; /* or NULL */
    action_fn *run;
    void *argument;
    bool only_moves_on;
};

/* Where a back end stands in a screen. It lasts as long as the screen. */
struct place {
    size_t focus;      /* which field takes the keys */
    size_t scroll;     /* the first line that is shown */
    bool follows;      /* scroll to the cursor */
    bool follows_list; /* or rather to the selected row */
};

struct view {
    size_t width; /* of the window */
    size_t height;
    bool is_plain;

    uint64_t screen_number; /* no two screens have the same */
    void *state;
    struct place *place;

    struct row header;
    struct row banner;
    struct row status;
    struct row notice;
    struct part **parts;
    size_t part_count;
    struct action *actions;
    size_t action_count;
    struct list *list; /* or NULL */
    size_t list_count;
    struct qr qr;
    struct view *beside; /* or NULL */
    bool is_beside;      /* it is another's second column */
    bool is_bare;
    bool holds_script;
    bool uses_key;
    bool is_busy;    /* it only shows a job's progress */
    int64_t tick_ms; /* or 0 */
};

void view_clear(struct view *view);

/* NULL if the key does nothing. */
const struct action *view_find_action(const struct view *view, int32_t key);

/* The part of the field with this index, or NULL if there are fewer. */
const struct part *view_find_field(const struct view *view, size_t index);

/* The blank columns at each side of the text. */
size_t view_margin(const struct view *view);
