#include "tui/screens/shop/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/live.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"

enum {
    LISTED_MAX = 10000,
    DAY_WIDTH = -11,
    ASKED_WIDTH = 13
};

struct requests_screen {
    struct numbers requests;
    struct list list;
};

static void requests_free(void *state)
{
    struct requests_screen *screen = state;
    numbers_clear(&screen->requests);
    free(screen);
}

static void refresh_list(void *state)
{
    struct requests_screen *screen = state;
    numbers_clear(&screen->requests);
    requests_list(session_wallet(), LISTED_MAX, &screen->requests);
}

static void describe_row(void *state, size_t index, struct row *row)
{
    const struct requests_screen *screen = state;
    struct currency currency = session_currency();
    struct payment_request request;
    if (!request_load(session_wallet(), screen->requests.items[index], &request))
        return;
    row_column(row, DAY_WIDTH, STYLE_QUIET, "%s", phrase_day(request.created_at, clock_now()).text);
    row_add(row, STYLE_QUIET, "%s ", phrase_time(request.created_at).text);
    row_column(row, ASKED_WIDTH, STYLE_PLAIN, "%s", request_asked(&request, &currency).text);
    row_add(row, style_of_request(&request), "%s", request_phrase(&request, &currency).text);
    if (*request.terms.memo || request.terms.is_sale)
        row_add(row, STYLE_QUIET, " · %s", request.terms.is_sale ? _("till") : request.terms.memo);
}

static void choose_row(void *state, size_t index)
{
    const struct requests_screen *screen = state;
    struct payment_request request;
    if (request_load(session_wallet(), screen->requests.items[index], &request))
        request_open(&request);
}

static void describe_list(void *state, struct view *view)
{
    struct requests_screen *screen = state;
    view_title(view, _("Your requests"));
    if (screen->requests.count == 0)
        view_text(view, STYLE_QUIET, _("None has been made on this computer yet."));
    view_list(view, &screen->list, screen->requests.count);
    live_describe(view_status(view));
}

void requests_open(void)
{
    static const struct screen_type type = {describe_list, refresh_list, requests_free};
    struct requests_screen *screen = xcalloc(1, sizeof *screen);
    screen->list = (struct list){.describe = describe_row, .choose = choose_row, .verb = _("open")};
    screen_open(&type, screen);
}
