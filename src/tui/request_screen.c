#include "tui/request_screen.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/qr.h"
#include "tui/dialog.h"
#include "tui/entry_screen.h"
#include "tui/live.h"
#include "tui/request_code.h"
#include "tui/screen.h"
#include "tui/session.h"
#include "wallet/label.h"

enum {
    LISTED_MAX = 10000,
    DAY_WIDTH = -11,
    ASKED_WIDTH = 13
};

static enum style style_of_request(const struct payment_request *request)
{
    if (request->status == REQUEST_PAID || request->status == REQUEST_OVER)
        return STYLE_GOOD;
    return request->status == REQUEST_EXPIRED ? STYLE_BAD : STYLE_WARNING;
}

struct request_screen {
    struct payment_request request;
    struct request_code code;
};

static void request_screen_free(void *state)
{
    struct request_screen *screen = state;
    request_code_clear(&screen->code);
    free(screen);
}

static void refresh_request(void *state)
{
    struct request_screen *screen = state;
    int64_t heard = screen->request.last_seq;
    if (!request_load(session_wallet(), screen->request.number, &screen->request))
        return;
    if (screen->request.last_seq > heard)
        screen_bell();
    request_code_update(&screen->code, &screen->request);
}

static void copy_link(void *state)
{
    const struct request_screen *screen = state;
    dialog_copy(_("The request's link"), screen->code.link);
}

static bool save_picture(void *state, const char *answer, struct error *error)
{
    const struct request_screen *screen = state;
    AUTO_FREE char *path = dialog_path(answer);
    if (!qr_save(path, screen->code.link, error))
        return false;
    screen_notice(STYLE_GOOD, _("Saved as %s"), path);
    return true;
}

static void ask_picture(void *state)
{
    const struct request_screen *screen = state;
    AUTO_FREE char *name = xasprintf("~/request-%s.png", screen->request.ref.text);
    dialog_ask(&(struct question){.title = _("Save the QR code"),
                                  .text = _("End the name in .png or .svg."),
                                  .label = _("File"),
                                  .value = name,
                                  .verb = _("save"),
                                  .accept = save_picture});
}

static void open_payment(void *state)
{
    const struct request_screen *screen = state;
    entry_open(screen->request.last_seq);
}

static void describe_request(void *state, struct view *view)
{
    const struct request_screen *screen = state;
    const struct payment_request *request = &screen->request;
    struct currency currency = session_currency();
    view_title(view, _("Request for %s"), request_asked(request, &currency).text);
    view_pair(view, _("Status"), style_of_request(request), "%s",
              request_phrase(request, &currency).text);
    if (*request->terms.memo)
        view_pair(view, _("Memo"), STYLE_PLAIN, "%s", request->terms.memo);
    if (request->terms.expires > 0)
        view_pair(view, _("Good until"), STYLE_PLAIN, "%s %s",
                  phrase_day(request->terms.expires, clock_now()).text,
                  phrase_time(request->terms.expires).text);
    request_code_describe(view, &screen->code);
    live_describe(view_status(view));
    if (request->last_seq > 0)
        view_action(view, PRESS_ENTER, _("see the payment"), open_payment);
    if (!screen->code.link)
        return;
    view_action(view, 'c', _("copy the link"), copy_link);
    view_action(view, 's', _("save the code"), ask_picture);
}

static void request_open(const struct payment_request *request)
{
    static const struct screen_type type = {describe_request, refresh_request, request_screen_free};
    struct request_screen *screen = xcalloc(1, sizeof *screen);
    screen->request = *request;
    screen_open(&type, screen);
}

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

struct request_form {
    struct field amount;
    struct field memo;
    struct field life;
    struct error error;
};

static void form_free(void *state)
{
    struct request_form *form = state;
    field_clear(&form->amount);
    field_clear(&form->memo);
    field_clear(&form->life);
    free(form);
}

static void submit(void *state)
{
    struct request_form *form = state;
    struct currency currency = session_currency();
    struct request_terms terms = {0};
    struct payment_request request;
    if (request_set_amount(&terms, field_text(&form->amount), &currency, &form->error) &&
        memo_from_typed(terms.memo, field_text(&form->memo), &form->error) &&
        request_set_expiry(&terms, field_text(&form->life), clock_now(), &form->error) &&
        request_issue(&request, &terms, &form->error)) {
        screen_close();
        request_open(&request);
    }
}

static void open_list(void *state)
{
    (void)state;
    requests_open();
}

static void describe_form(void *state, struct view *view)
{
    struct request_form *form = state;
    view_title(view, _("Ask for a payment"));
    view_field(view, phrase_format(_("Amount in %s"), session_currency().code).text, &form->amount);
    view_field(view, _("Memo"), &form->memo);
    view_field(view, _("Good for"), &form->life);
    view_error(view, &form->error);
    view_action(view, PRESS_ENTER, _("make the request"), submit);
    view_action(view, PRESS_CONTROL('o'), _("earlier requests"), open_list);
}

void request_form_open(void)
{
    static const struct screen_type type = {.describe = describe_form, .free = form_free};
    struct request_form *form = xcalloc(1, sizeof *form);
    form->amount.hint = _("leave it empty for any amount");
    form->memo = (struct field){.is_optional = true,
                                .hint = _("optional: the payer sees it, the ledger doesn't")};
    form->life = (struct field){.is_optional = true, .hint = _("optional: 15m, 2h or 7d")};
    screen_open(&type, form);
}
