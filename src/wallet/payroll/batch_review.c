/* What is said of a batch, before it is signed and afterwards. */
#include "wallet/payroll/batch.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "wallet/pay/review.h"
#include "wallet/text/moment.h"

enum {
    WARNINGS_MAX = 12,
    NAME_COLUMNS = 24,
};

/* A stranger's key is shown whole, since a few characters of one can be forged. */
static struct phrase receiver_phrase(const struct batch_row *row)
{
    if (!*row->name)
        return phrase_format(_("NEW %s"), key_hex(&row->receiver).text);
    AUTO_FREE char *name = text_fitted(row->name, NAME_COLUMNS);
    return phrase_format("%s (%s)", name, key_fingerprint(&row->receiver).text);
}

static void add_other_circle(struct summary *summary, const struct plan *shared, int64_t now)
{
    summary_add(summary, TONE_FACT, _("Circle"), "%s (%s) · %s", shared->to->name,
                scope_hex(&shared->to->pin.id).text, phrase_witnesses(shared->to).text);
    if (shared->rate.event)
        summary_add(summary, TONE_FACT, _("Rate"), "%s", phrase_rate_source(shared, now).text);
}

static void add_single(struct summary *summary, const struct batch *batch)
{
    const struct batch_row *row = &batch->rows[0];
    const struct plan *shared = &batch->circles[row->circle];
    summary->title = *row->name
                         ? xasprintf(_("Pay %s"), row->name)
                         : xstrdup(_("Pay a NEW key, which is none of this home's contacts"));
    summary_add(summary, TONE_FACT, _("Key"), "%s", key_hex(&row->receiver).text);
    if (shared->crosses) {
        add_other_circle(summary, shared, batch->judged_at);
        summary_add(summary, TONE_FIGURE, _("They get"), "%s",
                    phrase_money(row->delivered, &shared->to->currency).text);
    }
    summary_add(summary, TONE_FIGURE, _("You pay"), "%s",
                phrase_money(row->cost, &shared->from->currency).text);
    if (*row->ref.text)
        summary_add(summary, TONE_FACT, _("Request"), "%s", row->ref.text);
    if (*row->memo)
        summary_add(summary, TONE_FACT, _("Memo"), "%s", row->memo);
}

static void add_total(struct summary *summary, const struct batch *batch)
{
    size_t count = batch_unsigned_count(batch);
    size_t strangers = 0;
    for (size_t i = 0; i < batch->row_count; i++)
        strangers += !batch->rows[i].has_note && !*batch->rows[i].name;
    summary->title = xasprintf(ngettext("%zu payment", "%zu payments", count), count);
    for (size_t i = 1; i < batch->circle_count; i++)
        if (batch->circles[i].to)
            add_other_circle(summary, &batch->circles[i], batch->judged_at);
    summary_add(summary, TONE_FIGURE, _("Total"), "%s",
                phrase_money(batch->total, &batch->circles[0].from->currency).text);
    if (strangers > 0)
        summary_add(summary, TONE_WARNING, _("NEW"),
                    ngettext("%zu row pays none of this home's contacts",
                             "%zu rows pay none of this home's contacts", strangers),
                    strangers);
}

static void add_warnings(struct summary *summary, const struct batch *batch)
{
    size_t most = summary->count + WARNINGS_MAX;
    for (size_t i = 0; i < batch->row_count && summary->count < most; i++) {
        struct plan plan = batch_plan(batch, i);
        if (batch->rows[i].has_note || !plan_judge(&plan, batch->judged_at, NULL))
            continue;
        summary_warn(summary, phrase_plan_warnings(&plan));
    }
}

void summary_of_batch(struct summary *summary, const struct batch *batch)
{
    size_t done = batch->row_count - batch_unsigned_count(batch);
    if (done == batch->row_count) {
        summary->title = xstrdup(_("Nothing new to sign: this token has its notes already"));
        return;
    }
    if (batch->is_single)
        add_single(summary, batch);
    else
        add_total(summary, batch);
    summary_add(summary, TONE_FACT, _("Leaves"), _("%s, as of block %lld, %s"),
                phrase_money(batch->leaves, &batch->circles[0].from->currency).text,
                (long long)batch->payer.height, moment_phrase(batch->payer.at).text);
    if (done > 0)
        summary_add(summary, TONE_FACT, _("Earlier"),
                    ngettext("%zu row was signed before, and isn't paid again",
                             "%zu rows were signed before, and aren't paid again", done),
                    done);
    add_warnings(summary, batch);
    AUTO_FREE char *read_as = sheet_reading_say_encoding(&batch->reading);
    AUTO_FREE char *left_out = sheet_reading_say_left_out(&batch->reading);
    if (read_as)
        summary_add(summary, TONE_ASIDE, NULL, "%s", read_as);
    if (left_out)
        summary_add(summary, TONE_ASIDE, NULL, "%s", left_out);
}

void summary_of_payroll(struct summary *summary, const struct batch *batch)
{
    summary_of_batch(summary, batch);
    if (!*batch->token)
        summary_add(summary, TONE_WARNING, NULL, "%s",
                    _("Without a token (--once), a payroll that is cut short can't be resumed."));
    summary_add(summary, TONE_ASIDE, NULL, "%s", phrase_public());
}

static void add_detail(struct buf *line, const char *text)
{
    if (*text)
        buf_addf(line, " · %s", text);
}

struct phrase summary_row(const struct batch *batch, size_t index)
{
    const struct batch_row *row = &batch->rows[index];
    const struct plan *shared = &batch->circles[row->circle];
    SCOPED(buf) line = {0};
    if (row->has_note)
        return phrase_format("%4zu %15s  %s", row->number, _("signed before"),
                             receiver_phrase(row).text);
    buf_addf(&line, "%4zu %15s  ", row->number,
             phrase_money(row->cost, &shared->from->currency).text);
    if (row->repeat == REPEAT_LOOK_ALIKE)
        buf_addf(&line, "%s · ", _("REPEAT"));
    if (shared->crosses) {
        AUTO_FREE char *circle = text_fitted(shared->to->name, NAME_COLUMNS);
        buf_addf(&line, _("%s in %s"), phrase_money(row->delivered, &shared->to->currency).text,
                 circle);
        buf_add_text(&line, " · ");
    }
    buf_add_text(&line, receiver_phrase(row).text);
    add_detail(&line, row->ref.text);
    add_detail(&line, row->memo);
    if (*row->message)
        add_detail(&line, phrase_format(_("message: %s"), row->message).text);
    return phrase_of(buf_text(&line));
}

struct phrase summary_row_result(const struct batch *batch, size_t index, struct wallet *wallet)
{
    const struct batch_row *row = &batch->rows[index];
    const struct digest *circle = &batch->circles[row->circle].order.to.pin.id;
    struct person person = person_recall(wallet, circle, &row->receiver);
    struct phrase who = person_label(&person);
    struct payment payment;
    if (!row->has_note || !batch_payment(row, wallet, &payment, NULL))
        return phrase_format("%4zu %-10s %15s  %s · %s", row->number,
                             row->has_note ? phrase_status(row->status) : _("Not signed"), "",
                             who.text, error_text(row->reason));
    SCOPED(buf) line = {0};
    buf_addf(&line, "%4zu %-10s %15s  %s", row->number, phrase_status(payment.status),
             phrase_money(payment.note.amount, &payment.currency).text, who.text);
    add_detail(&line, payment.memo);
    if (payment.height > 0)
        add_detail(&line, phrase_format(_("block %lld"), (long long)payment.height).text);
    if (payment.is_post_dated)
        add_detail(&line,
                   phrase_format(_("due at %s"), moment_phrase(payment.note.created_at).text).text);
    else if (payment_status_is_open(payment.status))
        add_detail(&line, phrase_waiting(payment.reason));
    else
        add_detail(&line, phrase_payment_advice(&payment).text);
    return phrase_of(buf_text(&line));
}

struct phrase summary_tally(const struct batch *batch)
{
    struct batch_tally tally = batch_tally(batch);
    return phrase_format(_("Paid %zu of %zu · open %zu · failed %zu"), tally.paid, batch->row_count,
                         tally.open, tally.failed);
}

const char *summary_advice(const struct batch *batch)
{
    struct batch_tally tally = batch_tally(batch);
    if (tally.open > 0)
        return _("Don't pay the open rows again: \"krog payments\" will show how they end.");
    if (tally.failed > 0)
        return _("The failed rows moved no money. If the payroll had a token, start it again with "
                 "that token; otherwise pay those rows alone.");
    return "";
}
