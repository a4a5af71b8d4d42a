#include "tui/screens/pay/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/day.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/batch_view.h"
#include "tui/parts/dialog.h"
#include "tui/parts/file_output_screen.h"
#include "tui/view/field.h"
#include "wallet/airgap/prepare.h"
#include "wallet/payroll/payroll.h"

enum {
    MONTH_LENGTH = sizeof "2026-12" - 1
};

struct batch_form {
    const struct signable *kind;
    bool is_payroll;
    bool is_carried;
    bool again;
    struct field subject; /* the receiver, the payroll's file or the name */
    struct field amount;
    struct field memo;
    struct field at;
    struct field token;
    struct field encoding;
    struct currency currency; /* the receiver's, or empty if the home hasn't read their circle */

    struct batch batch;
    struct buf file;
    struct summary summary;
    struct error error;
};

static void batch_form_free(void *state)
{
    struct batch_form *form = state;
    struct field *fields[] = {&form->subject, &form->amount, &form->memo,
                              &form->at,      &form->token,  &form->encoding};
    for (size_t i = 0; i < ARRAY_LEN(fields); i++)
        field_clear(fields[i]);
    batch_clear(&form->batch);
    buf_clear(&form->file);
    summary_clear(&form->summary);
    free(form);
}

static bool read_payment(struct batch_form *form, struct wallet *wallet, struct patience patience,
                         struct error *error)
{
    struct order order = {0};
    if (!order_address(&order, wallet, field_text(&form->subject), error))
        return false;
    const struct office *office = order_office(&order, wallet, patience, error);
    const char *memo = field_text_if_any(&form->memo);
    return office &&
           order_set_price(&order, field_text_if_any(&form->amount), &office->currency, error) &&
           (!memo || order_set_memo(&order, memo, error)) &&
           batch_add(&form->batch, wallet, &order, 1, error);
}

static bool read_batch(struct batch_form *form, struct wallet *wallet, struct patience patience,
                       struct error *error)
{
    struct order terms = {.again = form->again};
    AUTO_FREE char *token = text_trimmed(field_text(&form->token));
    form->batch.is_single = !form->is_payroll;
    if ((*token && !order_set_token(&terms, token, error)) ||
        !batch_set_terms(&form->batch, &terms, error))
        return false;
    if (!form->is_payroll)
        return read_payment(form, wallet, patience, error);
    AUTO_FREE char *path = dialog_path(field_text(&form->subject));
    return payroll_read(&form->batch, wallet, path, field_text_if_any(&form->encoding), patience,
                        error);
}

static bool prove(void *state, struct job *job, struct error *error)
{
    struct batch_form *form = state;
    struct batch *batch = form->kind->pays ? &form->batch : NULL;
    struct wallet *wallet = job_wallet(job, error);
    if (!wallet || (batch && !read_batch(form, wallet, batch_patience(batch, job), error)))
        return false;
    struct patience patience = batch_patience(&form->batch, job);
    if (!form->is_carried)
        return batch_prove(&form->batch, wallet, NULL, patience, error);
    SCOPED(carried) carried = {0};
    if (batch
            ? !prepare_batch(&carried, batch, wallet, field_text_if_any(&form->at), patience, error)
            : !prepare_signable(&carried, form->kind, wallet, field_text(&form->subject), patience,
                                error))
        return false;
    carried_write(&form->file, &carried);
    summary_of_prepared(&form->summary, &carried, batch);
    return true;
}

static void submit(void *state);

static void submit_again(void *state)
{
    struct batch_form *form = state;
    form->again = true;
    submit(form);
}

static void proven(void *state, const struct error *error)
{
    struct batch_form *form = state;
    bool repeats = error && error->code == ERROR_REPEAT;
    job_keep_error(&form->error, repeats ? NULL : error);
    form->again = false;
    if (repeats) {
        dialog_confirm(_("Pay the same again?"),
                       _("You have just made such a payment, or it is still open. Going on pays "
                         "it a second time."),
                       _("pay a second time"), submit_again);
    } else if (!error && form->is_carried) {
        screen_close();
        file_output_open(&form->summary, &form->file, "to-sign.json");
    } else if (!error) {
        payroll_review_open(&form->batch);
    }
    batch_clear(&form->batch);
}

static void submit(void *state)
{
    (void)state;
    static const struct job_type type = {prove, proven, .endless = true};
    job_run(&type, _("Gathering the proofs…"));
}

static void describe_payroll(struct batch_form *form, struct view *view)
{
    view_text(view, STYLE_PLAIN,
              _("The file is a CSV with the columns to, amount and perhaps memo. With the same "
                "token, rows that are paid already are never paid again."));
    view_gap(view);
    view_field(view, _("File"), &form->subject);
    view_field(view, _("Token"), &form->token);
    if (form->is_carried)
        view_field(view, _("When"), &form->at);
    view_field(view, _("Encoding"), &form->encoding);
}

static void learn_currency(void *state)
{
    struct batch_form *form = state;
    struct order order = {0};
    form->currency = session_currency();
    if (!order_address(&order, session_wallet(), field_text(&form->subject), NULL) ||
        !order_crosses(&order, session_wallet()))
        return;
    struct reader *reader = wallet_reader_for(session_wallet(), &order.to, NULL);
    const struct office *office = reader ? reader_office(reader) : NULL;
    form->currency = office ? office->currency : (struct currency){0};
}

static void describe_payment(struct batch_form *form, struct view *view)
{
    const char *code = form->currency.code;
    struct currency own = session_currency();
    form->at.hint = *code && !currency_equal(&form->currency, &own)
                        ? _("now, since a quote lasts only minutes")
                        : _("now, or like 14:30 or +20m");
    view_field(view, _("To"), &form->subject);
    view_field(view,
               *code ? phrase_format(_("Amount in %s"), code).text : _("Amount in their currency"),
               &form->amount);
    view_field(view, _("When"), &form->at);
    view_field(view, _("Memo"), &form->memo);
    view_field(view, _("Token"), &form->token);
}

static void describe_payments(struct batch_form *form, struct view *view)
{
    if (form->is_payroll)
        describe_payroll(form, view);
    else
        describe_payment(form, view);
    view_gap(view);
    if (form->is_carried)
        view_text(view, STYLE_QUIET,
                  _("A note can be sent for ten minutes from then. One with a quote can't be "
                    "post-dated."));
}

static const char *title_of(const struct batch_form *form)
{
    if (!form->kind->pays)
        return _(form->kind->to_prepare);
    if (!form->is_carried)
        return _("Pay a payroll");
    return form->is_payroll ? _("Prepare a payroll") : _("Prepare a payment");
}

static void describe(void *state, struct view *view)
{
    struct batch_form *form = state;
    view_title(view, "%s", title_of(form));
    if (form->kind->pays)
        describe_payments(form, view);
    else if (form->kind->asks)
        view_field(view, _(form->kind->asks), &form->subject);
    view_error(view, &form->error);
    view_onward(view, form->is_carried ? _("prepare") : _("review"), submit);
}

static void suggest_token(struct batch_form *form)
{
    struct day today = {clock_now() / SECONDS_PER_DAY};
    AUTO_FREE char *token = xasprintf("payroll-%.*s", MONTH_LENGTH, day_text(today).text);
    field_set(&form->token, token);
}

static struct batch_form *open_form(const struct signable *kind, bool is_payroll, bool is_carried)
{
    static const struct screen_type type = {.describe = describe, .free = batch_form_free};
    struct batch_form *form = xmalloc(sizeof *form);
    *form = (struct batch_form){
        .kind = kind,
        .is_payroll = is_payroll,
        .is_carried = is_carried,
        .currency = session_currency(),
        .subject.is_path = is_payroll,
        .memo = {.is_optional = true, .hint = _("optional, and only you see it")},
        .token = {.is_optional = !is_payroll, .hint = _("optional: it pays at most once")},
        .encoding = {.is_optional = true, .hint = _("optional, like windows-1250")},
        .at.hint = _("now, or like 14:30 or +20m"),
    };
    if (is_payroll)
        suggest_token(form);
    else if (kind->pays)
        form->subject =
            (struct field){.hint = _("a contact, a key or a link"), .changed = learn_currency};
    screen_open(&type, form);
    return form;
}

void payroll_open(void)
{
    open_form(&signable_notes, true, false);
}

void prepare_open_payment(void)
{
    open_form(&signable_notes, false, true);
}

void prepare_open_payroll(void)
{
    open_form(&signable_notes, true, true);
}

void prepare_open_join(void)
{
    submit(open_form(&signable_join, false, true));
}

void prepare_open_name(void)
{
    open_form(&signable_name, false, true);
}
