/* What a wide home screen shows beside its rows: the balance over time, and what awaits. */
#pragma once

#include "tui/view/view.h"

enum {
    CHART_DAYS = 60
};

/* A plain value that starts as `{0}`. */
struct home_side {
    int64_t chart[CHART_DAYS];
    size_t charted;   /* how many of its last values are set */
    bool is_by_entry; /* since the account is too young for days */
    struct phrases awaiting;
    struct phrases offers;
};

void home_side_read(struct home_side *side);

/* Call it first, since it narrows the view. False if there is no room, or nothing to show. */
bool home_side_describe(struct view *view, const struct home_side *side);

/* In its place: what awaits, on one line. */
void home_side_describe_briefly(struct view *view, const struct home_side *side);
