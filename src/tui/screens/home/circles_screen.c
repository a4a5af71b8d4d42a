#include "tui/screens/home/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"
#include "tui/screens/home/start.h"

enum {
    CIRCLE_WIDTH = -28,
    CURRENCY_WIDTH = -5,
    HOME_WIDTH = -12
};

struct circles_screen {
    struct home_list homes;
    struct list list;
};

static void circles_free(void *state)
{
    struct circles_screen *screen = state;
    home_list_clear(&screen->homes);
    free(screen);
}

static bool is_open(const struct home *home)
{
    AUTO_FREE char *listed = realpath(home->folder, NULL);
    AUTO_FREE char *open = realpath(session_wallet()->folder, NULL);
    return text_equal(listed, open);
}

static void describe_row(void *state, size_t index, struct row *row)
{
    const struct circles_screen *screen = state;
    const struct home *home = &screen->homes.items[index];
    row_column(row, CIRCLE_WIDTH, is_open(home) ? STYLE_STRONG : STYLE_PLAIN, "%s",
               *home->circle_name ? home->circle_name : _("not set up"));
    row_column(row, CURRENCY_WIDTH, STYLE_PLAIN, "%s", home->currency.code);
    row_column(row, HOME_WIDTH, STYLE_QUIET, "%s", home->name);
    if (home->problem.code != ERROR_NONE)
        row_add(row, STYLE_BAD, "%s", home->problem.message);
    else if (home->has_key)
        row_add(row, STYLE_QUIET, home->can_sign ? "%s" : _("%s, watched"),
                key_fingerprint(&home->key).text);
    if (is_open(home))
        row_right(row, STYLE_GOOD, _("in use"));
}

static void choose_row(void *state, size_t index)
{
    const struct circles_screen *screen = state;
    const struct home *home = &screen->homes.items[index];
    struct error error;
    if (is_open(home))
        screen_close();
    else if (session_switch(home->folder, &error))
        start_over();
    else
        dialog_error(&error);
}

/* The demo has a second circle's link at hand. */
static void add_circle(void *state)
{
    const struct circles_screen *screen = state;
    const struct demo *demo = session_request()->demo;
    welcome_open(demo && screen->homes.count < 2 ? demo->other_link : NULL);
}

static void describe(void *state, struct view *view)
{
    struct circles_screen *screen = state;
    view_title(view, _("Your circles"));
    view_list(view, &screen->list, screen->homes.count);
    view_gap(view);
    view_text(view, STYLE_QUIET, _("Each circle has a key of its own, and a history of its own."));
    view_action(view, 'a', _("add a circle"), add_circle);
}

void circles_open(void)
{
    static const struct screen_type type = {.describe = describe, .free = circles_free};
    struct circles_screen *screen = xcalloc(1, sizeof *screen);
    screen->list =
        (struct list){.describe = describe_row, .choose = choose_row, .verb = _("switch")};
    AUTO_FREE char *first = homes_choose(session_request()->home, HOME_OPEN, NULL);
    homes_list(&screen->homes);
    homes_include(&screen->homes, first);
    for (size_t i = 0; i < screen->homes.count; i++)
        if (is_open(&screen->homes.items[i]))
            screen->list.selected = i;
    screen_open(&type, screen);
}
