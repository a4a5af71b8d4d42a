#include "wallet/airgap/prepare.h"

#include "base/i18n.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"
#include "wallet/history/receipts.h"
#include "wallet/text/moment.h"

enum {
    KEPT_FOR_S = 30 * SECONDS_PER_DAY /* after a note's start; by then it was sent or is dead */
};

void prepared_clear(struct prepared *prepared)
{
    if (prepared->quote)
        event_free(TAKE(prepared->quote));
}

struct prepared prepared_recall(struct wallet *wallet, const struct digest *note)
{
    SCOPED(rows) rows = db_query(
        wallet->db, "SELECT number, price, token, memo, quote FROM prepared WHERE note = ?1",
        db_digest(note));
    struct prepared prepared = {0};
    if (!rows_next(&rows))
        return prepared;
    prepared.number = (size_t)rows_int(&rows, 0);
    prepared.price = rows_amount(&rows, 1);
    text_copy(prepared.token, sizeof prepared.token, rows_text(&rows, 2));
    text_copy(prepared.memo, sizeof prepared.memo, rows_text(&rows, 3));
    prepared.quote = rows_event(&rows, 4);
    return prepared;
}

static void keep_back(struct wallet *wallet, const struct batch *batch, size_t index,
                      const struct event *note)
{
    struct plan plan = batch_plan(batch, index);
    SCOPED(buf) quote = {0};
    if (plan.rate.event)
        json_put_event(&quote, NULL, plan.rate.event);
    db_run(wallet->db, "INSERT OR REPLACE INTO prepared VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
           db_digest(&note->id), db_int(batch->is_single ? 0 : (int64_t)batch->rows[index].number),
           db_amount(plan.order.price), db_text(plan.order.token), db_text(plan.order.memo),
           db_text(quote.data), db_int(note->created_at));
}

/* A row that has a note goes along signed, so that sending tells how the whole batch stands. */
static bool add_row(struct carried *carried, const struct batch *batch, size_t index,
                    struct wallet *wallet, int64_t start, struct error *error)
{
    const struct batch_row *row = &batch->rows[index];
    error_set(error, ERROR_STORAGE);
    struct event *note = row->has_note ? payment_event(wallet, &row->note)
                                       : batch_carried_note(batch, index, start, error);
    if (!note)
        return batch_blame(batch, row->line, error);
    event_list_add(row->has_note ? &carried->signed_events : &carried->unsigned_events, note);
    keep_back(wallet, batch, index, note);
    return true;
}

static bool check_post_dating(const struct batch *batch, struct error *error)
{
    for (size_t i = 0; i < batch->circle_count; i++)
        if (batch->circles[i].rate.event)
            return failf(error, ERROR_USAGE,
                         _("%s has another currency, and a quote can't be post-dated: it lasts "
                           "minutes. Prepare that payment for now, and send it at once."),
                         batch->circles[i].to->name);
    return true;
}

bool prepare_batch(struct carried *carried, struct batch *batch, struct wallet *wallet,
                   const char *typed_at, struct patience patience, struct error *error)
{
    if (!batch_prove(batch, wallet, carried, patience, error))
        return false;
    int64_t now = max_int64(dating_now(batch->dating), batch->payer.at);
    int64_t at = now;
    if ((typed_at && !moment_from_typed(&at, typed_at, now, error)) ||
        (at > now && !check_post_dating(batch, error)))
        return false;
    db_begin(wallet->db, DB_DURABLE);
    db_run(wallet->db, "DELETE FROM prepared WHERE starts < ?1", db_int(now - KEPT_FOR_S));
    for (size_t i = 0; i < batch->row_count; i++) {
        if (!add_row(carried, batch, i, wallet, at, error)) {
            db_rollback(wallet->db);
            return false;
        }
    }
    return db_commit(wallet->db, error);
}

struct send_window prepare_window(const struct batch *batch, int64_t start)
{
    struct send_window window = {.starts = start, .send_by = NEVER};
    for (size_t i = 0; i < batch->row_count; i++) {
        const struct plan *shared = &batch->circles[batch->rows[i].circle];
        if (batch->rows[i].has_note)
            continue;
        int64_t ttl_s = min_int64(shared->from->params.note_ttl_s, shared->to->params.note_ttl_s);
        int64_t ends = start + min_int64(CARRIED_LIFE_S, ttl_s);
        window.ends = max_int64(window.ends, ends);
        window.send_by = min_int64(window.send_by, ends);
        if (shared->rate.event)
            window.send_by = min_int64(window.send_by, shared->rate.expires);
    }
    return window;
}

bool prepare_signable(struct carried *carried, const struct signable *kind, struct wallet *wallet,
                      const char *typed, struct patience patience, struct error *error)
{
    struct reader *reader = wallet_reader(wallet, error);
    /* The box learns the circle's name and witnesses from its lineage. */
    return reader && kind->draft(&carried->unsigned_events, wallet, typed, patience, error) &&
           reader_discover(reader, patience, error) &&
           lineage_recall(&carried_add_circle(carried)->lineage, reader,
                          reader_office(reader)->height, error);
}

void summary_add_window(struct summary *summary, struct send_window window)
{
    summary_add(summary, TONE_FACT, _("Window"), _("from %s until %s"),
                moment_phrase(window.starts).text, phrase_when(window.ends, window.starts).text);
    if (window.send_by < window.ends)
        summary_add(summary, TONE_WARNING, _("Send by"), _("%s, when a quote or a note runs out"),
                    phrase_when(window.send_by, window.starts).text);
}

void summary_add_code(struct summary *summary, const struct carried *carried)
{
    summary_add(summary, TONE_FACT, _("Code"), _("%s, the same on both machines"),
                carried_code(carried).text);
}

void summary_of_prepared(struct summary *summary, const struct carried *carried,
                         const struct batch *batch)
{
    if (batch)
        summary_of_batch(summary, batch);
    else
        summary->title = xstrdup(_("Ready to be signed"));
    if (carried->unsigned_events.count == 0)
        return;
    int64_t start = carried->unsigned_events.items[0]->created_at;
    if (batch)
        summary_add_window(summary, prepare_window(batch, start));
    for (size_t i = 0; batch && i < batch->row_count; i++)
        if (*batch->rows[i].message)
            summary_add(
                summary, TONE_WARNING, NULL, "%s",
                _("Its messages won't be sent: sealing them needs the key on this machine."));
    summary_add_code(summary, carried);
    if (batch && !check_post_dating(batch, NULL))
        summary_add(summary, TONE_ASIDE, NULL, "%s",
                    _("Sign it and send it at once. If its quote runs out, prepare it again."));
    else if (batch && start <= max_int64(dating_now(batch->dating), batch->payer.at))
        summary_add(summary, TONE_ASIDE, NULL, "%s",
                    _("Sign it and send it within that window. For a longer walk, post-date it."));
    else if (batch)
        summary_add(summary, TONE_ASIDE, NULL, "%s",
                    _("Once signed it can't be called back: whoever holds it can send it then."));
}
