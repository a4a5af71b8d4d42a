#include "tui/screens/shop/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"
#include "tui/screens/pay/screens.h"
#include "wallet/history/refund.h"
#include "wallet/people/people.h"

struct refunding {
    struct posting posting;
    struct refunds refunds;
    bool needs_link;
    struct field amount;
    struct field link;
    bool again;
    struct order order;
    struct error error;
};

static void refunding_free(void *state)
{
    struct refunding *refunding = state;
    field_clear(&refunding->amount);
    field_clear(&refunding->link);
    free(refunding);
}

static void refresh(void *state)
{
    struct refunding *refunding = state;
    refunding->refunds = refunds_recall(session_wallet(), &refunding->posting.note);
}

static bool prepare(void *state, struct job *job, struct error *error)
{
    struct refunding *refunding = state;
    struct refund_wish wish = {refunding->posting.note, field_text_if_any(&refunding->amount),
                               field_text_if_any(&refunding->link), refunding->again};
    struct wallet *wallet = job_wallet(job, error);
    refunding->order = (struct order){0};
    return wallet && refund_order(&refunding->order, wallet, &wish, job_patience(job), error);
}

static void refund_again(void *state);

static void prepared(void *state, const struct error *error)
{
    struct refunding *refunding = state;
    bool repeats = error && error->code == ERROR_REPEAT && !refunding->again;
    refunding->again = false;
    refunding->needs_link |= error && error->code == ERROR_BAD_LINK;
    job_keep_error(&refunding->error, repeats ? NULL : error);
    if (repeats) {
        dialog_confirm(_("Refund once more?"),
                       _("You have just paid them this amount, or a refund is still open."),
                       _("refund a second time"), refund_again);
    } else if (!error) {
        screen_close();
        amount_open(&refunding->order);
    }
}

static void submit(void *state)
{
    (void)state;
    static const struct job_type type = {.work = prepare, .done = prepared};
    job_run(&type, _("Reading what has been refunded so far…"));
}

static void refund_again(void *state)
{
    struct refunding *refunding = state;
    refunding->again = true;
    submit(refunding);
}

static void describe(void *state, struct view *view)
{
    struct refunding *refunding = state;
    const struct posting *posting = &refunding->posting;
    struct currency currency = session_currency();
    view_title(view, _("Refund to %s"), phrase_party(&posting->other, posting->name).text);
    view_pair(view, _("Received"), STYLE_PLAIN, "%s",
              phrase_money(posting->amount, &currency).text);
    view_pair(view, _("Refunded"), STYLE_PLAIN, "%s",
              phrase_money(refunding->refunds.paid, &currency).text);
    view_field(view, posting->has_other_circle ? _("Amount in their currency") : _("Amount"),
               &refunding->amount);
    if (refunding->needs_link)
        view_field(view, _("Their circle's link"), &refunding->link);
    view_error(view, &refunding->error);
    view_onward(view, _("review"), submit);
}

void refund_open(const struct posting *posting)
{
    static const struct screen_type type = {describe, refresh, refunding_free};
    if (!session_wallet()->can_sign) {
        dialog_page(STYLE_PLAIN, _("This home can't sign"),
                    phrase_format(_("It only watches the key. Where the key is, open this entry in "
                                    "the history, or run \"krog refund %lld\"."),
                                  (long long)posting->seq)
                        .text);
        return;
    }
    struct refunding *refunding = xcalloc(1, sizeof *refunding);
    refunding->posting = *posting;
    refunding->amount.hint = _("leave it empty for all that is left");
    refunding->link.keeps_lines = true;
    screen_open(&type, refunding);
}
