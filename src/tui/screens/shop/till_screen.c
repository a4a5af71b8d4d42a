#include "tui/screens/shop/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/job.h"
#include "tui/app/live.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/batch_view.h"
#include "tui/parts/dialog.h"
#include "tui/parts/ledger_row.h"
#include "tui/parts/own_name.h"
#include "tui/parts/request_code.h"
#include "tui/screens/history/screens.h"
#include "wallet/people/people.h"
#include "wallet/shop/takings.h"

enum {
    CONNECTING_MS = 3000, /* before it says that it isn't live */
    RECENT_ROWS = 5,
    TALL_ROWS = 20,
    STRAYS_SHOWN = 2
};

struct till {
    struct calendar calendar;
    struct field price;
    struct error error;

    struct payment_request sale; /* on show, unless its number is 0 */
    struct request_code code;
    struct posting payment; /* its last, if it has one */
    struct takings takings;
    int64_t rung_up;   /* the newest entry when that sale was made */
    int64_t heard;     /* the newest entry that the bell has rung for */
    int64_t straggler; /* an entry that paid another sale than the one on show, or 0 */

    bool is_due_live; /* it has been live, or has had its time to connect */
    bool is_dead;
};

static void till_free(void *state)
{
    struct till *till = state;
    calendar_clear(&till->calendar);
    field_clear(&till->price);
    request_code_clear(&till->code);
    takings_clear(&till->takings);
    free(till);
}

static void check_line(struct till *till)
{
    struct live_state live = live_state();
    bool is_live = live.relays != 0 && balance_is_present(&live.balance);
    till->is_due_live |= is_live;
    bool is_dead = till->is_due_live && !is_live;
    if (is_dead && !till->is_dead)
        screen_bell();
    till->is_dead = is_dead;
}

static void end_connecting(void *state)
{
    struct till *till = state;
    till->is_due_live = true;
    check_line(till);
}

static int64_t newest_payment(const struct till *till)
{
    const struct numbers *entries = &till->takings.entries;
    return max_int64(till->sale.last_seq,
                     entries->count > 0 ? entries->items[entries->count - 1] : 0);
}

/* A customer may pay while the next is being served. */
static void ring(struct till *till)
{
    till->heard = newest_payment(till);
    struct posting posting;
    if (!history_posting(session_wallet(), till->heard, &posting) || posting.amount.minor < 0)
        return;
    if (*posting.sale.text && till->heard != till->sale.last_seq)
        till->straggler = till->heard;
    screen_bell();
}

static void read_store(struct till *till)
{
    struct wallet *wallet = session_wallet();
    if (request_load(wallet, till->sale.number, &till->sale))
        request_code_update(&till->code, &till->sale);
    if (!history_posting(wallet, till->sale.last_seq, &till->payment))
        till->payment = (struct posting){0};
    takings_read(&till->takings, wallet, &till->calendar,
                 period_around(calendar_day(&till->calendar, clock_now()), PERIOD_DAY, 0));
}

static bool has_fork(void)
{
    return live_state().balance.status == BALANCE_FORK;
}

static void refresh(void *state)
{
    struct till *till = state;
    check_line(till);
    read_store(till);
    if (newest_payment(till) > till->heard && !has_fork())
        ring(till);
}

static void put_sale_away(struct till *till)
{
    till->sale = (struct payment_request){0};
    till->straggler = 0;
    till->error.code = ERROR_NONE;
    request_code_clear(&till->code);
}

static void clear_sale(void *state)
{
    struct till *till = state;
    put_sale_away(till);
    field_clear(&till->price);
}

/* The last customer's PAID must not stand while the next one's price is typed. */
static void typed(void *state)
{
    struct till *till = state;
    if (request_has_ended(&till->sale))
        put_sale_away(till);
}

static void sell(void *state)
{
    struct till *till = state;
    struct currency currency = session_currency();
    struct request_terms terms = {.is_sale = true};
    if (field_is_empty(&till->price)) {
        typed(till);
    } else if (takings_add_up(&terms.amount, field_text(&till->price), &currency, &till->error) &&
               request_issue(&till->sale, &terms, &till->error)) {
        field_clear(&till->price);
        till->straggler = 0;
        till->rung_up = till->heard;
        till->payment = (struct posting){0};
        till->error.code = ERROR_NONE;
        request_code_update(&till->code, &till->sale);
    }
}

static void open_today(void *state)
{
    const struct till *till = state;
    history_open_on(day_text(till->takings.period.first).text);
}

static void open_sales(void *state)
{
    (void)state;
    requests_open();
}

static void open_takings(void *state)
{
    (void)state;
    takings_open();
}

static void copy_link(void *state)
{
    const struct till *till = state;
    dialog_copy(_("The request's link"), till->code.link);
}

static void cancel_sale(void *state)
{
    struct till *till = state;
    if (!request_cancel(session_wallet(), &till->sale, &till->error))
        return;
    put_sale_away(till);
    read_store(till);
    screen_notice(STYLE_PLAIN, _("The sale is cancelled."));
}

/* The first unmatched payment since the open sale on show was made, or 0. */
static int64_t offered_stray(const struct till *till)
{
    const struct numbers *strays = &till->takings.strays;
    for (size_t i = 0; till->code.link && i < strays->count; i++)
        if (strays->items[i] > till->rung_up)
            return strays->items[i];
    return 0;
}

/* Where there is a choice of payments or of sales, the user makes it. */
static void match(void *state)
{
    struct till *till = state;
    const struct numbers *strays = &till->takings.strays;
    int64_t newest = strays->items[strays->count - 1];
    if (offered_stray(till) == newest) {
        if (request_match(session_wallet(), &till->sale, newest, &till->error))
            read_store(till);
    } else if (strays->count == 1) {
        match_open(newest);
    } else {
        takings_open();
    }
}

static void describe_line(struct view *view, const struct till *till)
{
    struct balance balance = live_state().balance;
    if (till->is_dead) {
        view_large(view, STYLE_BAD, _("NOT LIVE"));
        view_text(view, STYLE_BANNER, "%s",
                  has_fork() ? balance.why.message
                             : _("Payments can't be seen now. Check the network: the till "
                                 "catches up by itself."));
    } else if (balance_is_present(&balance) && !balance_is_members(&balance)) {
        view_text(view, STYLE_BANNER,
                  _("This key is no member of the circle, so it can't be paid."));
    }
}

static void describe_payer(struct view *view, const struct till *till)
{
    const struct posting *payment = &till->payment;
    struct wallet *wallet = session_wallet();
    struct row *row =
        view_text(view, STYLE_QUIET, _("From %s · final in block %lld"),
                  phrase_party(&payment->other, payment->name).text, (long long)payment->height);
    struct key key;
    if (!account_key(&payment->other, &key))
        return;
    struct person payer = person_recall(wallet, posting_circle(payment, wallet), &key);
    if (*person_caution(&payer))
        row_add(row, STYLE_WARNING, " · %s", person_caution(&payer));
}

static void describe_sale(struct view *view, const struct till *till)
{
    const struct payment_request *sale = &till->sale;
    struct currency currency = session_currency();
    struct phrase verdict = takings_verdict(sale, till->payment.name, &currency);
    if (!*verdict.text || has_fork()) {
        view_large(view, STYLE_STRONG, phrase_money(sale->terms.amount, &currency).text);
        view_text(view, STYLE_WARNING,
                  sale->is_arriving ? _("A payment is on its way, but isn't final yet…")
                                    : _("Waiting for the payment…"));
        return;
    }
    view_large(view, sale->status == REQUEST_SHORT ? STYLE_BAD : STYLE_GOOD, verdict.text);
    if (sale->status == REQUEST_SHORT)
        view_text(view, STYLE_WARNING, _("%s of %s has come. The code now asks for the rest."),
                  phrase_amount(sale->received, &currency).text,
                  phrase_amount(sale->terms.amount, &currency).text);
    else if (sale->status == REQUEST_OVER)
        view_text(view, STYLE_WARNING, _("That is %s too much."),
                  phrase_amount(request_excess(sale), &currency).text);
    else if (sale->refunded.minor > 0)
        view_text(view, STYLE_PLAIN, _("%s of that is refunded."),
                  phrase_amount(sale->refunded, &currency).text);
    describe_payer(view, till);
}

static void describe_straggler(struct view *view, const struct till *till)
{
    struct currency currency = session_currency();
    struct posting posting;
    if (history_posting(session_wallet(), till->straggler, &posting))
        view_text(view, STYLE_GOOD, _("%s came for an earlier sale, from %s."),
                  phrase_amount(posting.amount, &currency).text,
                  phrase_party(&posting.other, posting.name).text);
}

static void describe_strays(struct view *view, const struct till *till)
{
    const struct numbers *strays = &till->takings.strays;
    struct currency currency = session_currency();
    struct posting posting;
    int64_t first = offered_stray(till);
    for (size_t i = strays->count - min_size(strays->count, STRAYS_SHOWN); i < strays->count; i++)
        if (first > 0 && strays->items[i] >= first &&
            history_posting(session_wallet(), strays->items[i], &posting))
            view_text(view, STYLE_BANNER, _("%s came from %s, unmatched."),
                      phrase_amount(posting.amount, &currency).text,
                      phrase_party(&posting.other, posting.name).text);
    if (first > 0 && first == strays->items[strays->count - 1] && !view_is_plain(view))
        view_text(view, STYLE_WARNING, _("If it is for this sale, press Ctrl-S."));
}

static bool is_stray(const struct takings *takings, int64_t seq)
{
    for (size_t i = 0; i < takings->strays.count; i++)
        if (takings->strays.items[i] == seq)
            return true;
    return false;
}

static void describe_day(struct view *view, const struct till *till, size_t rows)
{
    const struct takings *takings = &till->takings;
    const struct numbers *entries = &takings->entries;
    struct currency currency = session_currency();
    view_gap(view);
    struct posting posting;
    for (size_t i = 0; i < min_size(entries->count, rows); i++)
        if (history_posting(session_wallet(), entries->items[entries->count - 1 - i], &posting))
            ledger_row_of_arrival(view_row(view), &posting, is_stray(takings, posting.seq),
                                  view_width(view));
    view_gap(view);
    if (takings->lacking.minor > 0)
        view_text(view, STYLE_WARNING, _("Still short on today's sales: %s"),
                  phrase_money(takings->lacking, &currency).text);
    if (takings->excess.minor > 0)
        view_text(view, STYLE_WARNING, _("Paid too much, and not refunded: %s"),
                  phrase_money(takings->excess, &currency).text);
    if (takings->refunds.minor > 0)
        view_text(view, STYLE_QUIET, _("Refunded today: %s"),
                  phrase_money(takings->refunds, &currency).text);
    if (takings->unmatched.minor > 0)
        view_text(view, STYLE_WARNING, _("Unmatched today: %s"),
                  phrase_money(takings->unmatched, &currency).text);
}

/* Beside a QR code there is one line for them, so the rarer ones are only named without one. */
static void describe_keys(struct view *view, const struct till *till)
{
    bool is_brief = till->code.link && !view_is_plain(view) && !view_is_tall(view);
    bool has_strays = till->takings.strays.count > 0;
    view_onward(view, is_brief || has_strays ? _("sell") : _("show the code"), sell);
    if (has_strays)
        view_action(view, PRESS_CONTROL('s'), _("match"), match);
    if (till->code.link) {
        view_action(view, PRESS_CONTROL('x'), _("cancel"), cancel_sale);
        view_action(view, PRESS_CONTROL('g'), _("link"), copy_link);
    } else {
        view_action(view, PRESS_CONTROL('g'), _("takings"), open_takings);
    }
    view_action(view, PRESS_CONTROL('o'), is_brief ? NULL : _("today, refunds"), open_today);
    view_action(view, PRESS_CONTROL('r'), is_brief ? NULL : _("all sales"), open_sales);
    if (till->sale.number > 0 || !field_is_empty(&till->price))
        view_action(view, PRESS_ESCAPE, _("clear"), clear_sale);
}

static void describe(void *state, struct view *view)
{
    struct till *till = state;
    const struct takings *takings = &till->takings;
    struct currency currency = session_currency();
    struct view *beside = till->code.link ? NULL : view_beside(view);
    describe_line(view, till);
    if (till->sale.number > 0)
        describe_sale(view, till);
    else if (!till->is_dead)
        view_title(view, _("Till"));
    describe_straggler(view, till);
    describe_strays(view, till);
    if (till->sale.number > 0)
        view_gap(view);
    request_code_describe_typed(view, &till->code);
    view_gap(view);
    view_field(view, till->sale.number > 0 ? _("Next sale") : _("Price"), &till->price);
    view_error(view, &till->error);
    if (till->code.link)
        request_code_describe(view, &till->code);
    else if (!beside)
        describe_day(view, till, till->sale.number > 0 ? RECENT_ROWS / 2 : RECENT_ROWS);
    if (beside) {
        SCOPED(summary) summary = {0};
        summary_of_takings(&summary, takings, &currency);
        summary_describe(beside, &summary);
        describe_day(beside, till, view_is_tall(view) ? TALL_ROWS : RECENT_ROWS);
    }
    row_add(view_status(view), STYLE_STRONG,
            ngettext("Today: %s from %zu sale", "Today: %s from %zu sales", takings->sale_count),
            phrase_money(takings->net, &currency).text, takings->sale_count);
    live_describe(view_status(view));
    describe_keys(view, till);
}

void till_open(void)
{
    static const struct screen_type type = {describe, refresh, till_free};
    struct till *till = xcalloc(1, sizeof *till);
    if (!calendar_load(&till->calendar, session_wallet(), &till->error)) {
        dialog_error(&till->error);
        till_free(till);
        return;
    }
    till->price = (struct field){.hint = _("3.50, or 2x1.20+3.50"), .changed = typed};
    till->is_due_live = !session_net();
    read_store(till);
    till->heard = newest_payment(till);
    screen_open(&type, till);
    own_name_fetch();
    job_after(CONNECTING_MS, end_connecting, till);
}
