#include "tui/payee.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/pay.h"
#include "tui/screen.h"
#include "tui/session.h"

struct payee_screen {
    struct field typed;
    struct error error;
};

static void payee_free(void *state)
{
    struct payee_screen *screen = state;
    field_clear(&screen->typed);
    free(screen);
}

static void take_typed(void *state)
{
    struct payee_screen *screen = state;
    struct order order = {0};
    screen->error.code = ERROR_NONE;
    if (order_address(&order, session_wallet(), field_text(&screen->typed), &screen->error))
        pay_open(&order, "");
}

static void describe(void *state, struct view *view)
{
    struct payee_screen *screen = state;
    view_title(view, _("Whom do you want to pay?"));
    view_field(view, _("To"), &screen->typed);
    view_error(view, &screen->error);
    view_action(view, PRESS_ENTER, _("go on"), take_typed);
}

void payee_open(const char *text)
{
    static const struct screen_type type = {.describe = describe, .free = payee_free};
    struct payee_screen *screen = xcalloc(1, sizeof *screen);
    screen->typed.keeps_lines = true;
    screen->typed.hint = _("type a name, or paste a link or a key");
    screen_open(&type, screen);
    if (text) {
        field_set(&screen->typed, text);
        take_typed(screen);
    }
}
