#include "tui/request_screen.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/qr.h"
#include "tui/bill_code.h"
#include "tui/dialog.h"
#include "tui/entry_screen.h"
#include "tui/live.h"
#include "tui/screen.h"
#include "tui/session.h"
#include "wallet/label.h"

enum {
    LISTED_MAX = 10000,
    DAY_WIDTH = -11,
    ASKED_WIDTH = 13
};

static enum style style_of_bill(const struct bill *bill)
{
    if (bill->status == BILL_PAID || bill->status == BILL_OVER)
        return STYLE_GOOD;
    return bill->status == BILL_EXPIRED ? STYLE_BAD : STYLE_WARNING;
}

struct bill_screen {
    struct bill bill;
    struct bill_code code;
};

static void bill_screen_free(void *state)
{
    struct bill_screen *screen = state;
    bill_code_clear(&screen->code);
    free(screen);
}

static void refresh_bill(void *state)
{
    struct bill_screen *screen = state;
    int64_t heard = screen->bill.last_seq;
    if (!bill_load(session_wallet(), screen->bill.number, &screen->bill))
        return;
    if (screen->bill.last_seq > heard)
        screen_bell();
    bill_code_update(&screen->code, &screen->bill);
}

static void copy_link(void *state)
{
    const struct bill_screen *screen = state;
    dialog_copy(_("The request's link"), screen->code.link);
}

static bool save_picture(void *state, const char *answer, struct error *error)
{
    const struct bill_screen *screen = state;
    AUTO_FREE char *path = dialog_path(answer);
    if (!qr_save(path, screen->code.link, error))
        return false;
    screen_notice(STYLE_GOOD, _("Saved as %s"), path);
    return true;
}

static void ask_picture(void *state)
{
    const struct bill_screen *screen = state;
    AUTO_FREE char *name = xasprintf("~/request-%s.png", screen->bill.ref.text);
    dialog_ask(&(struct question){.title = _("Save the QR code"),
                                  .text = _("End the name in .png or .svg."),
                                  .label = _("File"),
                                  .value = name,
                                  .verb = _("save"),
                                  .accept = save_picture});
}

static void open_payment(void *state)
{
    const struct bill_screen *screen = state;
    entry_open(screen->bill.last_seq);
}

static void describe_bill(void *state, struct view *view)
{
    const struct bill_screen *screen = state;
    const struct bill *bill = &screen->bill;
    struct currency currency = session_currency();
    view_title(view, _("Request for %s"), bill_asked(bill, &currency).text);
    view_pair(view, _("Status"), style_of_bill(bill), "%s", bill_phrase(bill, &currency).text);
    if (*bill->terms.memo)
        view_pair(view, _("Memo"), STYLE_PLAIN, "%s", bill->terms.memo);
    if (bill->terms.expires > 0)
        view_pair(view, _("Good until"), STYLE_PLAIN, "%s %s",
                  phrase_day(bill->terms.expires, clock_now()).text,
                  phrase_time(bill->terms.expires).text);
    bill_code_describe(view, &screen->code);
    live_describe(view_status(view));
    if (bill->last_seq > 0)
        view_action(view, PRESS_ENTER, _("see the payment"), open_payment);
    if (!screen->code.link)
        return;
    view_action(view, 'c', _("copy the link"), copy_link);
    view_action(view, 's', _("save the code"), ask_picture);
}

static void bill_open(const struct bill *bill)
{
    static const struct screen_type type = {describe_bill, refresh_bill, bill_screen_free};
    struct bill_screen *screen = xcalloc(1, sizeof *screen);
    screen->bill = *bill;
    screen_open(&type, screen);
}

struct bills_screen {
    struct numbers bills;
    struct list list;
};

static void bills_free(void *state)
{
    struct bills_screen *screen = state;
    numbers_clear(&screen->bills);
    free(screen);
}

static void refresh_list(void *state)
{
    struct bills_screen *screen = state;
    numbers_clear(&screen->bills);
    bills_list(session_wallet(), LISTED_MAX, &screen->bills);
}

static void describe_row(void *state, size_t index, struct row *row)
{
    const struct bills_screen *screen = state;
    struct currency currency = session_currency();
    struct bill bill;
    if (!bill_load(session_wallet(), screen->bills.items[index], &bill))
        return;
    row_column(row, DAY_WIDTH, STYLE_QUIET, "%s", phrase_day(bill.created_at, clock_now()).text);
    row_add(row, STYLE_QUIET, "%s ", phrase_time(bill.created_at).text);
    row_column(row, ASKED_WIDTH, STYLE_PLAIN, "%s", bill_asked(&bill, &currency).text);
    row_add(row, style_of_bill(&bill), "%s", bill_phrase(&bill, &currency).text);
    if (*bill.terms.memo || bill.terms.is_sale)
        row_add(row, STYLE_QUIET, " · %s", bill.terms.is_sale ? _("till") : bill.terms.memo);
}

static void choose_row(void *state, size_t index)
{
    const struct bills_screen *screen = state;
    struct bill bill;
    if (bill_load(session_wallet(), screen->bills.items[index], &bill))
        bill_open(&bill);
}

static void describe_list(void *state, struct view *view)
{
    struct bills_screen *screen = state;
    view_title(view, _("Your requests"));
    if (screen->bills.count == 0)
        view_text(view, STYLE_QUIET, _("None has been made on this computer yet."));
    view_list(view, &screen->list, screen->bills.count);
    live_describe(view_status(view));
}

void requests_open(void)
{
    static const struct screen_type type = {describe_list, refresh_list, bills_free};
    struct bills_screen *screen = xcalloc(1, sizeof *screen);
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
    struct bill_terms terms = {0};
    struct bill bill;
    if (bill_set_amount(&terms, field_text(&form->amount), &currency, &form->error) &&
        memo_from_typed(terms.memo, field_text(&form->memo), &form->error) &&
        bill_set_expiry(&terms, field_text(&form->life), clock_now(), &form->error) &&
        bill_issue(&bill, &terms, &form->error)) {
        screen_close();
        bill_open(&bill);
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

void request_open(void)
{
    static const struct screen_type type = {.describe = describe_form, .free = form_free};
    struct request_form *form = xcalloc(1, sizeof *form);
    form->amount.hint = _("leave it empty for any amount");
    form->memo = (struct field){.is_optional = true,
                                .hint = _("optional: the payer sees it, the ledger doesn't")};
    form->life = (struct field){.is_optional = true, .hint = _("optional: 15m, 2h or 7d")};
    screen_open(&type, form);
}
