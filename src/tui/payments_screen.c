#include "tui/payments_screen.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/job.h"
#include "tui/ledger_row.h"
#include "tui/live.h"
#include "tui/receipt_screen.h"
#include "tui/screen.h"
#include "tui/session.h"
#include "wallet/follow.h"

enum {
    LISTED_MAX = 10000
};

struct payment_screen {
    struct digest note;
    _Atomic enum error_code trouble; /* which the job has met, and which isn't stored */
    struct payment payment;
    struct error error;
};

static void report(void *state, const struct payment *payment)
{
    struct payment_screen *screen = state;
    screen->trouble = payment->reason;
    screen_wake();
}

static bool follow(void *state, struct job *job, struct error *error)
{
    struct payment_screen *screen = state;
    struct wallet *wallet = job_wallet(job, error);
    struct payment payment;
    if (!wallet || !payment_load(wallet, &screen->note, &payment, error))
        return false;
    payment_follow(wallet, &payment, &(struct payment_progress){report, screen}, job_patience(job));
    screen_wake();
    return true;
}

/* If it is still open, it is moved on in the background from here. */
static void followed(void *state, const struct error *error)
{
    struct payment_screen *screen = state;
    job_keep_error(&screen->error, error);
    live_nudge();
}

static void refresh_payment(void *state)
{
    struct payment_screen *screen = state;
    struct payment payment;
    if (payment_load(session_wallet(), &screen->note, &payment, &screen->error))
        screen->payment = payment;
    if (payment_status_is_open(screen->payment.status) && screen->payment.reason == ERROR_NONE)
        screen->payment.reason = screen->trouble;
}

static void open_receipt(void *state)
{
    const struct payment_screen *screen = state;
    receipt_open(&screen->note);
}

static void describe_details(struct view *view, const struct payment *payment)
{
    view_pair(view, _("To"), STYLE_PLAIN, "%s", ledger_receiver(payment).text);
    view_pair(view, _("Amount"), STYLE_STRONG, "%s",
              phrase_money(payment->note.amount, &payment->currency).text);
    if (payment->note.crosses)
        view_pair(view, _("They get"), STYLE_PLAIN, "%s",
                  phrase_money(payment->note.to_amount, &payment->to_currency).text);
    if (payment->memo[0])
        view_pair(view, _("Memo"), STYLE_PLAIN, "%s", payment->memo);
    view_pair(view, _("Note"), STYLE_QUIET, "%s", digest_hex(&payment->note.id).text);
}

static void describe_payment(void *state, struct view *view)
{
    const struct payment_screen *screen = state;
    const struct payment *payment = &screen->payment;
    bool is_open = payment_status_is_open(payment->status);
    view_text(view, style_of_status(payment->status), "%s", phrase_payment(payment).text);
    view_gap(view);
    describe_details(view, payment);
    view_gap(view);
    view_text(view, STYLE_PLAIN, "%s",
              is_open ? phrase_waiting(payment->reason) : phrase_payment_advice(payment).text);
    if (is_open)
        view_text(view, STYLE_QUIET,
                  _("Don't pay again. You needn't wait here: leaving doesn't call it back, and "
                    "Krog goes on following it."));
    view_error(view, &screen->error);
    view_action(view, PRESS_ENTER, NULL, screen_back);
    view_action(view, PRESS_ESCAPE, is_open ? _("stop waiting") : _("done"), screen_back);
    if (payment->status == PAYMENT_PAID)
        view_action(view, 'r', _("receipt"), open_receipt);
}

void payment_open(const struct digest *note)
{
    static const struct screen_type type = {describe_payment, refresh_payment, free};
    static const struct job_type following = {.work = follow, .done = followed};
    struct payment_screen *screen = xcalloc(1, sizeof *screen);
    screen->note = *note;
    screen_open(&type, screen);
    if (session_net())
        job_start(&following);
}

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
    screen->payments = (struct payment_list){0};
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
