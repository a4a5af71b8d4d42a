#include "wallet/payroll/batch.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/link.h"
#include "wallet/people/people.h"

#include <stdio.h>

enum {
    TOKEN_STEM_MAX = TOKEN_SIZE - sizeof "#10000",
    MS_PER_ROW = 200, /* enough for the slowest node that is known, which books 19 a second */
};

void batch_clear(struct batch *batch)
{
    for (size_t i = 0; i < batch->row_count; i++) {
        free(batch->rows[i].memo);
        free(batch->rows[i].message);
        free(batch->rows[i].name);
    }
    free(batch->rows);
    for (size_t i = 0; i < batch->circle_count; i++)
        plan_clear(&batch->circles[i]);
    free(batch->circles);
    sheet_reading_clear(&batch->reading);
    *batch = (struct batch){0};
}

bool batch_set_terms(struct batch *batch, const struct order *terms, struct error *error)
{
    if (!batch->is_single && strlen(terms->token) > TOKEN_STEM_MAX)
        return failf(error, ERROR_USAGE, _("A payroll's token has at most %d bytes. Shorten it."),
                     TOKEN_STEM_MAX);
    text_copy(batch->token, sizeof batch->token, terms->token);
    batch->again = terms->again;
    batch->max = terms->max;
    return true;
}

static void add_circle(struct batch *batch, const struct wallet *wallet, const struct link *link)
{
    struct plan shared = {.order.to = link_to_circle(link), .key = wallet->key};
    shared.crosses = batch->circle_count > 0;
    ARRAY_PUSH(batch->circles, batch->circle_count, shared);
}

bool batch_find_circle(struct batch *batch, const struct wallet *wallet, const struct link *link,
                       size_t *index, struct error *error)
{
    if (batch->circle_count == 0)
        add_circle(batch, wallet, &wallet->link);
    for (*index = 0; *index < batch->circle_count; (*index)++) {
        const struct pin *pin = &batch->circles[*index].order.to.pin;
        if (digest_equal(&pin->id, &link->pin.id))
            return pin_equal(pin, &link->pin) || fail(error, ERROR_WRONG_GENESIS);
    }
    if (batch->circle_count == CARRIED_CIRCLES_MAX)
        return failf(error, ERROR_TOO_LARGE, _("A payroll pays into at most %d circles. Split it."),
                     CARRIED_CIRCLES_MAX);
    add_circle(batch, wallet, link);
    return true;
}

bool batch_add(struct batch *batch, struct wallet *wallet, const struct order *order, size_t line,
               struct error *error)
{
    struct batch_row row = {
        .number = batch->row_count + 1,
        .line = line,
        .receiver = order->to.receiver,
        .ref = order->to.ref,
        .asked = order->to.amount,
        .request_expires = order->to.expires,
        .price = order->price,
    };
    if (!batch_find_circle(batch, wallet, &order->to, &row.circle, error))
        return false;
    row.memo = xstrdup(order->memo);
    row.message = xstrdup(order->message);
    struct person person = person_recall(wallet, &order->to.pin.id, &row.receiver);
    row.name = xstrdup(person.is_contact ? person.name : "");
    ARRAY_PUSH(batch->rows, batch->row_count, row);
    return true;
}

struct order batch_order(const struct batch *batch, size_t index)
{
    const struct batch_row *row = &batch->rows[index];
    struct order order = batch->circles[row->circle].order;
    order.to.has_receiver = true;
    order.to.receiver = row->receiver;
    order.to.ref = row->ref;
    order.to.amount = row->asked;
    order.to.expires = row->request_expires;
    order.price = row->price;
    order.again = batch->again;
    text_copy(order.memo, sizeof order.memo, row->memo);
    text_copy(order.message, sizeof order.message, row->message);
    /* By its place among the payments, so that a title or an empty row changes no token. */
    AUTO_FREE char *numbered = xasprintf("%s#%zu", batch->token, row->number);
    if (*batch->token)
        text_copy(order.token, sizeof order.token, batch->is_single ? batch->token : numbered);
    return order;
}

struct plan batch_plan(const struct batch *batch, size_t index)
{
    const struct batch_row *row = &batch->rows[index];
    struct plan plan = batch->circles[row->circle];
    plan.order = batch_order(batch, index);
    plan.payer = batch->payer;
    plan.dating = batch->dating;
    plan.receiver.has_line = row->is_member;
    return plan;
}

struct event *batch_carried_note(const struct batch *batch, size_t index, int64_t start,
                                 struct error *error)
{
    struct plan plan = batch_plan(batch, index);
    return plan_judge(&plan, start, error) ? plan_note(&plan, start, CARRIED_LIFE_S, error) : NULL;
}

bool batch_blame(const struct batch *batch, size_t line, struct error *error)
{
    if (!batch->is_single)
        error_setf(error, error->code, _("Row %zu: %s"), line, error->message);
    return false;
}

void batch_report(const struct batch *batch, const char *step, size_t done, size_t total)
{
    if (batch->progress.report)
        batch->progress.report(batch->progress.context, step, done, total);
}

size_t batch_unsigned_count(const struct batch *batch)
{
    size_t count = 0;
    for (size_t i = 0; i < batch->row_count; i++)
        count += !batch->rows[i].has_note;
    return count;
}

static bool judge_total(struct batch *batch, struct error *error)
{
    const struct currency *currency = &batch->circles[0].from->currency;
    struct phrase total = phrase_money(batch->total, currency);
    if (batch->max.minor > 0 && batch->total.minor > batch->max.minor)
        return failf(error, ERROR_OVER_MAX,
                     _("The total is %s, and you allowed %s, so nothing was signed. Raise --max."),
                     total.text, phrase_money(batch->max, currency).text);
    struct amount spendable = line_spendable(&batch->payer.line);
    if (batch->total.minor > spendable.minor ||
        !amount_subtract(&batch->leaves, batch->payer.line.balance, batch->total))
        return failf(error, ERROR_NO_COVER,
                     _("The total is %s, and you can spend %s, so nothing was signed. Pay less, or "
                       "ask for a higher limit."),
                     total.text, phrase_money(spendable, currency).text);
    return true;
}

bool batch_judge(struct batch *batch, int64_t now, struct error *error)
{
    batch->total.minor = 0;
    batch->judged_at = now;
    for (size_t i = 0; i < batch->row_count; i++) {
        struct batch_row *row = &batch->rows[i];
        if (row->has_note)
            continue;
        struct plan plan = batch_plan(batch, i);
        if (!plan_judge(&plan, now, error))
            return error->code != ERROR_NOT_MEMBER && batch_blame(batch, row->line, error);
        row->cost = plan.cost;
        row->delivered = plan.delivered;
        if (!amount_add(&batch->total, batch->total, row->cost))
            return fail(error, ERROR_NO_COVER);
    }
    return judge_total(batch, error);
}

int64_t batch_extra_ms(const struct batch *batch)
{
    return (int64_t)batch->row_count * MS_PER_ROW;
}

bool batch_payment(const struct batch_row *row, struct wallet *wallet, struct payment *payment,
                   struct error *error)
{
    if (!payment_load(wallet, &row->note, payment, error))
        return false;
    /* Trouble on the way is known only to whoever met it. */
    if (payment->status == row->status && row->reason != ERROR_NONE)
        payment->reason = row->reason;
    return true;
}

struct batch_tally batch_tally(const struct batch *batch)
{
    struct batch_tally tally = {0};
    bool has_forked = false;
    for (size_t i = 0; i < batch->row_count; i++) {
        const struct batch_row *row = &batch->rows[i];
        has_forked |= row->reason == ERROR_FORK;
        if (row->has_note && row->status == PAYMENT_PAID)
            tally.paid++;
        else if (row->has_note && payment_status_is_open(row->status))
            tally.open++;
        else
            tally.failed++;
    }
    if (has_forked)
        tally.outcome = OUTCOME_FORK;
    else if (tally.open > 0)
        tally.outcome = OUTCOME_UNKNOWN;
    else if (tally.failed > 0)
        tally.outcome = OUTCOME_FAILED;
    return tally;
}
