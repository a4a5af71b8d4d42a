#include "tui/screens/pay/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/live.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/ledger_row.h"
#include "wallet/payroll/batch.h"

struct results {
    struct batch batch;
    struct list list;
};

static void results_free(void *state)
{
    struct results *results = state;
    batch_clear(&results->batch);
    free(results);
}

static void refresh(void *state)
{
    struct results *results = state;
    batch_reload(&results->batch, session_wallet());
    if (batch_tally(&results->batch).open > 0)
        live_nudge();
}

static void describe_result(void *state, size_t index, struct row *row)
{
    const struct results *results = state;
    const struct batch_row *shown = &results->batch.rows[index];
    row_add(row, shown->has_note ? style_of_status(shown->status) : STYLE_BAD, "%s",
            summary_row_result(&results->batch, index, session_wallet()).text);
}

static void open_result(void *state, size_t index)
{
    const struct results *results = state;
    const struct batch_row *row = &results->batch.rows[index];
    if (row->has_note)
        payment_open(&row->note);
    else
        screen_notice(STYLE_BAD, "%s", error_text(row->reason));
}

static void describe(void *state, struct view *view)
{
    struct results *results = state;
    view_title(view, "%s", summary_tally(&results->batch).text);
    if (*summary_advice(&results->batch))
        view_text(view, STYLE_WARNING, "%s", summary_advice(&results->batch));
    view_list(view, &results->list, results->batch.row_count);
    view_action(view, PRESS_ESCAPE, _("done"), screen_back);
}

void batch_open_results(struct batch *batch)
{
    static const struct screen_type type = {describe, refresh, results_free};
    struct results *results = xcalloc(1, sizeof *results);
    results->batch = *batch;
    results->batch.progress = (struct batch_progress){0};
    *batch = (struct batch){0};
    results->list =
        (struct list){.describe = describe_result, .choose = open_result, .verb = _("open")};
    screen_back_to(NULL);
    screen_open(&type, results);
}
