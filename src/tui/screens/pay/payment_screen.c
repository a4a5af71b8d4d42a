#include "tui/screens/pay/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/job.h"
#include "tui/app/live.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/ledger_row.h"
#include "tui/screens/history/screens.h"
#include "wallet/pay/follow.h"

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

void payment_describe(struct view *view, const struct payment *payment)
{
    view_text(view, style_of_status(payment->status), "%s", phrase_payment(payment).text);
    view_gap(view);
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
    payment_describe(view, payment);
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
