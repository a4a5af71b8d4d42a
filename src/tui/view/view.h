/*
 * How a screen describes itself, top to bottom, each time that it is shown. One back end lays the
 * view out in the window and another reads it out as numbered menus, so a screen knows of neither.
 * Every text is copied, and made safe to show. Callbacks get the screen's state.
 */
#pragma once

#include "base/error.h"
#include "base/qr.h"
#include "tui/view/field.h"
#include "tui/view/row.h"
#include "wallet/text/phrase.h"

struct view;

typedef void action_fn(void *state);

/* Text. It wraps, and scrolls if the window is too small for it. */

void view_title(struct view *view, const char *format, ...) PRINTF_LIKE(2, 3);
void view_gap(struct view *view);

/* A paragraph. The row, to which more can be added, lasts as long as the view. */
struct row *view_text(struct view *view, enum style style, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* A paragraph after a label. The labels of a view's pairs and fields share a column. */
struct row *view_pair(struct view *view, const char *label, enum style style, const char *format,
                      ...) PRINTF_LIKE(4, 5);

/* An empty row that is cut in place of wrapping: for tables. */
struct row *view_row(struct view *view);

/* The error's message after a gap, or nothing if its code is ERROR_NONE. */
void view_error(struct view *view, const struct error *error);

/* A paragraph for each. */
void view_phrases(struct view *view, enum style style, struct phrases phrases);

/* The line above the keys. */
struct row *view_status(struct view *view);

/*
 * A second column, for the detail of a list's selected row; or NULL if the window is too narrow,
 * and with --plain. Describe it like any view, but only with text and figures: it doesn't scroll,
 * and is cut at the bottom. It narrows the first column, so call it before view_width().
 */
struct view *view_beside(struct view *view);

/* Figures */

/* A bar for each amount, up or down from 0, across the width. An ornament. */
void view_chart(struct view *view, const int64_t *values, size_t count, size_t height);

/* Large letters where they fit, and unless it is an ornament the same text in small ones. */
void view_large(struct view *view, enum style style, const char *text);

/* A QR code, beside the text or below it; or the size of window that it needs. One a view. */
void view_qr(struct view *view, const struct qr *qr);

/* The most modules across that a QR code can have and be shown beside a narrow text. */
size_t view_qr_room(const struct view *view);

/* Text for selecting: from edge to edge, unbroken unless a QR code stands beside it. One a view. */
void view_link(struct view *view, const char *link);

/* Input */

/* The first takes the keys at first. Tab moves on, and so does Enter until the last. */
void view_field(struct view *view, const char *label, struct field *field);

/* A list of any length, of which only the visible rows are described. */
struct list {
    void (*describe)(void *state, size_t index, struct row *row);
    void (*choose)(void *state, size_t index); /* on Enter; NULL if it only scrolls */
    const char *verb;                          /* translated: what Enter does */
    bool is_aside; /* not what the screen is for, so its first row isn't highlighted */
    size_t selected;
    size_t top;
};

/* It takes the height that the rest leaves. One a view. */
void view_list(struct view *view, struct list *list, size_t count);

/*
 * Offers an action on a key; with a NULL label the key works unannounced. While a view has a
 * field, characters go there, so use PRESS_ENTER and PRESS_CONTROL('r', 'g', 'o', 'x' or 's').
 * Whatever can't be undone belongs on PRESS_ENTER, which no paste can press. Unless it is
 * offered here, Esc goes back.
 */
void view_action(struct view *view, int32_t key, const char *label, action_fn *run);

/* The same for an Enter that only leads on, as to a review: it works right after text too. */
void view_onward(struct view *view, const char *label, action_fn *run);

/* view_action() for a callback that takes something other than the screen's state. */
void view_action_on(struct view *view, int32_t key, const char *label, action_fn *run,
                    void *argument);

/* Gives the whole window to the QR code and what stands beside it: no header, and no status. */
void view_bare(struct view *view);

/* Circumstances */

/* Asks to be described again within `ms`, for a clock or moving frames. --plain ignores it. */
void view_tick(struct view *view, int64_t ms);

/* Says that Enter uses the key, so that --plain first asks for what no paste can hold. */
void view_uses_key(struct view *view);

/* Says that what matters is still to come, so that a script's next line waits for it. */
void view_hold_script(struct view *view);

bool view_is_plain(const struct view *view);

/* The columns that a row has. */
size_t view_width(const struct view *view);

/* The index of the row that view_list() will show as selected, of `count` above 0. */
size_t list_selection(const struct list *list, size_t count);

/* Whether the window has lines to spare for ornaments. */
bool view_is_tall(const struct view *view);
