#include "tui/screens/pay/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/ledger_row.h"

enum {
    LISTED_MAX = 10000
};

struct payments_screen {
    struct payment_list payments;
    struct list list;
    size_t width;
    struct error error;
};

static void payments_free(void *state)
{
    struct payments_screen *screen = state;
    payment_list_clear(&screen->payments);
    free(screen);
}

static void refresh_list(void *state)
{
    struct payments_screen *screen = state;
    payment_list_clear(&screen->payments);
    if (payments_list(session_wallet(), PAYMENTS_ALL, LISTED_MAX, &screen->payments,
                      &screen->error))
        screen->error.code = ERROR_NONE;
}

/* The newest comes first. */
static const struct digest *note_at(const struct payments_screen *screen, size_t index)
{
    return &screen->payments.notes[screen->payments.count - 1 - index];
}

static void describe_row(void *state, size_t index, struct row *row)
{
    const struct payments_screen *screen = state;
    struct payment payment;
    struct error error;
    if (payment_load(session_wallet(), note_at(screen, index), &payment, &error))
        ledger_row_of_payment(row, &payment, screen->width);
    else
        row_add(row, STYLE_BAD, "%s", error.message);
}

static void choose_row(void *state, size_t index)
{
    payment_open(note_at(state, index));
}

static void describe_list(void *state, struct view *view)
{
    struct payments_screen *screen = state;
    struct view *beside = screen->payments.count > 0 ? view_beside(view) : NULL;
    size_t index = list_selection(&screen->list, screen->payments.count);
    struct payment payment;
    if (beside && payment_load(session_wallet(), note_at(screen, index), &payment, NULL))
        payment_describe(beside, &payment);
    screen->width = view_width(view);
    view_title(view, _("Your payments"));
    if (screen->payments.count == 0)
        view_text(view, STYLE_QUIET, _("None has been made from this computer yet."));
    view_list(view, &screen->list, screen->payments.count);
    view_error(view, &screen->error);
}

void payments_open(void)
{
    static const struct screen_type type = {describe_list, refresh_list, payments_free};
    struct payments_screen *screen = xcalloc(1, sizeof *screen);
    screen->list = (struct list){.describe = describe_row, .choose = choose_row, .verb = _("open")};
    screen_open(&type, screen);
}
