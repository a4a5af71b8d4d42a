#include "tui/screens/shop/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/qr.h"
#include "tui/app/live.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"
#include "tui/parts/own_name.h"
#include "tui/parts/request_code.h"
#include "tui/screens/history/screens.h"

enum {
    PAYERS_MAX = 30
};

enum style style_of_request(const struct payment_request *request)
{
    if (request->status == REQUEST_CANCELLED)
        return STYLE_QUIET;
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

static bool save_picture(void *state, const char *path, struct error *error)
{
    const struct request_screen *screen = state;
    if (!qr_save(path, screen->code.link, error))
        return false;
    screen_notice(STYLE_GOOD, _("Saved as %s"), path);
    return true;
}

static void ask_picture(void *state)
{
    const struct request_screen *screen = state;
    AUTO_FREE char *name = xasprintf("~/request-%s.png", screen->request.ref.text);
    dialog_ask_file(&(struct dialog_question){.title = _("Save the QR code"),
                                              .text = _("End the name in .png or .svg."),
                                              .value = name,
                                              .verb = _("save"),
                                              .accept = save_picture});
}

static void open_payment(void *state)
{
    const struct request_screen *screen = state;
    entry_open(screen->request.last_seq);
}

static void cancel(void *state)
{
    struct request_screen *screen = state;
    struct error error;
    if (!request_cancel(session_wallet(), &screen->request, &error))
        dialog_error(&error);
}

static void ask_cancel(void *state)
{
    (void)state;
    dialog_confirm(_("Cancel this request?"), _("Whatever is paid for it later is unmatched."),
                   _("cancel it"), cancel);
}

void request_describe(struct view *view, const struct payment_request *request)
{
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
    struct person billed;
    if (billed_to(session_wallet(), &request->ref, &billed))
        view_pair(view, _("Billed to"), STYLE_PLAIN, "%s", person_label(&billed).text);
    view_pair(view, _("Ref"), STYLE_QUIET, "%s", request->ref.text);
    SCOPED(numbers) entries = {0};
    struct posting posting;
    request_payments(session_wallet(), request, &entries);
    for (size_t i = 0; i < min_size(entries.count, PAYERS_MAX); i++)
        if (history_posting(session_wallet(), entries.items[entries.count - 1 - i], &posting))
            view_pair(view, i == 0 ? _("From") : "", STYLE_PLAIN, "%s · %s",
                      phrase_party(&posting.other, posting.name).text,
                      phrase_amount(posting.amount, &currency).text);
    if (entries.count > PAYERS_MAX)
        view_pair(view, "", STYLE_QUIET, _("and %zu more"), entries.count - PAYERS_MAX);
}

static void describe_request(void *state, struct view *view)
{
    const struct request_screen *screen = state;
    const struct payment_request *request = &screen->request;
    request_describe(view, request);
    request_code_describe_typed(view, &screen->code);
    request_code_describe(view, &screen->code);
    live_describe(view_status(view));
    if (request->last_seq > 0)
        view_action(view, PRESS_ENTER, _("see the payment"), open_payment);
    if (!screen->code.link)
        return;
    view_action(view, 'c', _("copy the link"), copy_link);
    view_action(view, 's', _("save the code"), ask_picture);
    view_action(view, 'x', _("cancel it"), ask_cancel);
}

void request_open(const struct payment_request *request)
{
    static const struct screen_type type = {describe_request, refresh_request, request_screen_free};
    struct request_screen *screen = xcalloc(1, sizeof *screen);
    screen->request = *request;
    screen_open(&type, screen);
    own_name_fetch();
}
