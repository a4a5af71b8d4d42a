/* Storing a batch's notes, and signing them here. */
#include "wallet/payroll/batch.h"

#include "base/memory.h"
#include "wallet/pay/post.h"
#include "wallet/pay/signing_log.h"

#include <string.h>

enum {
    WAVE_ROWS = 500,
    QUOTE_MARGIN_S = 60, /* what a wave may take */
};

bool batch_store(struct batch *batch, struct wallet *wallet, size_t first, size_t end,
                 batch_store_fn *store, const void *context, struct error *error)
{
    AUTO_FREE struct batch_row *stored = xcalloc(end - first, sizeof *stored);
    struct allowance allowance = signing_log_begin(wallet);
    for (size_t i = first; i < end; i++) {
        struct batch_row *row = &stored[i - first];
        *row = batch->rows[i];
        if (row->has_note)
            continue;
        struct payment payment;
        row->has_note = store(context, i, &payment, error);
        if (row->has_note) {
            row->note = payment.note.id;
            row->status = payment.status;
        } else if (plan_is_refusal(error->code) || error->code == ERROR_TOKEN_REUSED) {
            row->reason = error->code;
        } else {
            db_rollback(wallet->db);
            return false;
        }
    }
    if (!signing_log_commit(wallet, allowance, error))
        return false;
    memcpy(&batch->rows[first], stored, (end - first) * sizeof *stored);
    return true;
}

struct signing {
    const struct batch *batch;
    struct wallet *wallet;
    const struct signer *signer;
    size_t wave_end;
};

/* Another process may have begun the same batch during the review. */
static bool check_repeats(const struct signing *signing, struct error *error)
{
    const struct batch *batch = signing->batch;
    for (size_t i = 0; !*batch->token && i < signing->wave_end; i++) {
        struct order order = batch_order(batch, i);
        bool found = false;
        struct payment earlier;
        if (!order_recall_stored(&order, signing->wallet, &found, &earlier, error))
            return batch_blame(batch, batch->rows[i].line, error);
    }
    return true;
}

static bool sign_row(const void *context, size_t index, struct payment *payment,
                     struct error *error)
{
    const struct signing *signing = context;
    if (index == 0 && !check_repeats(signing, error))
        return false;
    struct plan plan = batch_plan(signing->batch, index);
    plan.order.again = true;                           /* two equal rows are two payments */
    plan.order.max = signing->batch->rows[index].cost; /* a newer quote may not cost more */
    return plan_judge(&plan, dating_now(plan.dating), error) &&
           plan_sign_among(&plan, signing->wallet, signing->signer, payment, error);
}

/* A quote that can't be renewed refuses its rows when they are judged. */
static void renew_quotes(struct batch *batch, struct wallet *wallet, struct patience patience)
{
    for (size_t i = 0; i < batch->circle_count; i++) {
        struct plan *shared = &batch->circles[i];
        if (!shared->rate.event ||
            shared->rate.expires - dating_now(batch->dating) > QUOTE_MARGIN_S)
            continue;
        struct reader *reader = wallet_reader_for(wallet, &shared->order.to, NULL);
        if (!reader || !plan_fetch_quote(shared, reader, patience, NULL))
            shared->rate.expires = 0;
    }
}

static bool pay_wave(struct batch *batch, struct signing *signing, size_t first,
                     struct patience patience, struct error *error)
{
    renew_quotes(batch, signing->wallet, patience);
    if (patience_is_over(patience))
        return fail(error, cancel_is_raised(patience.cancel) ? ERROR_CANCELLED : ERROR_TIMEOUT);
    size_t end = signing->wave_end = min_size(first + WAVE_ROWS, batch->row_count);
    if (!batch_store(batch, signing->wallet, first, end, sign_row, signing, error))
        return false;
    batch_deliver(batch, signing->wallet, first, end, patience);
    return true;
}

bool batch_pay(struct batch *batch, struct wallet *wallet, const struct signer *signer,
               struct patience patience, struct error *error)
{
    struct signing signing = {.batch = batch, .wallet = wallet, .signer = signer};
    size_t first = 0;
    while (first < batch->row_count && pay_wave(batch, &signing, first, patience, error))
        first = signing.wave_end;
    if (batch_unsigned_count(batch) == batch->row_count && first == 0)
        return false;
    for (size_t i = first; i < batch->row_count; i++)
        if (!batch->rows[i].has_note)
            batch->rows[i].reason = error->code;
    batch_follow(batch, wallet, patience);
    post_send(wallet, patience);
    return true;
}
