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

void request_describe_row(struct row *row, const struct payment_request *request)
{
    struct currency currency = session_currency();
    row_column(row, DAY_WIDTH, STYLE_QUIET, "%s",
               phrase_day(request->created_at, clock_now()).text);
    row_add(row, STYLE_QUIET, "%s ", phrase_time(request->created_at).text);
    row_column(row, ASKED_WIDTH, STYLE_PLAIN, "%s", request_asked(request, &currency).text);
    row_add(row, style_of_request(request), "%s", request_phrase(request, &currency).text);
    struct person billed;
    if (billed_to(session_wallet(), &request->ref, &billed))
        row_add(row, STYLE_PLAIN, " · %s",
                phrase_format(_("billed to %s"), person_label(&billed).text).text);
    if (*request->terms.memo || request->terms.is_sale)
        row_add(row, STYLE_QUIET, " · %s",
                request->terms.is_sale ? _("till") : request->terms.memo);
}

static void describe_row(void *state, size_t index, struct row *row)
{
    const struct requests_screen *screen = state;
    struct payment_request request;
    if (request_load(session_wallet(), screen->requests.items[index], &request))
        request_describe_row(row, &request);
}

static void describe_selected(struct view *view, const struct requests_screen *screen)
{
    struct view *beside = screen->requests.count > 0 ? view_beside(view) : NULL;
    size_t index = list_selection(&screen->list, screen->requests.count);
    struct payment_request request;
    if (!beside || !request_load(session_wallet(), screen->requests.items[index], &request))
        return;
    request_describe(beside, &request);
    SCOPED(qr) qr = {0};
    AUTO_FREE char *link = request_short_link(session_wallet(), &request);
    if (request_has_ended(&request) || !link || !qr_encode(&qr, link, NULL))
        return;
    view_pair(beside, _("Code"), STYLE_KEY, "%s",
              request_pay_code(session_wallet(), &request).text);
    view_gap(beside);
    if (view_is_tall(view))
        view_qr(beside, &qr);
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
    describe_selected(view, screen);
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
