#include "tui/batch_view.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/ledger_row.h"
#include "tui/live.h"
#include "tui/payments_screen.h"
#include "tui/screen.h"
#include "tui/session.h"

enum {
    ONE_PAYMENT_MS = 3 * STEP_MS,
    PROGRESS_STEP = 25, /* rows */
};

void summary_describe(struct view *view, const struct summary *summary)
{
    static const enum style styles[] = {
        [TONE_FACT] = STYLE_PLAIN,
        [TONE_FIGURE] = STYLE_STRONG,
        [TONE_WARNING] = STYLE_WARNING,
        [TONE_ASIDE] = STYLE_QUIET,
    };
    view_title(view, "%s", summary->title);
    for (size_t i = 0; i < summary->count; i++) {
        const struct summary_line *line = &summary->lines[i];
        if (line->label)
            view_pair(view, line->label, styles[line->tone], "%s", line->text);
    }
    for (size_t i = 0; i < summary->count; i++) {
        const struct summary_line *line = &summary->lines[i];
        if (!line->label)
            view_text(view, styles[line->tone], "%s", line->text);
    }
}

void batch_describe_row(struct row *row, const struct batch *batch, size_t index)
{
    const struct batch_row *shown = &batch->rows[index];
    bool needs_care = !*shown->name || shown->repeat == REPEAT_LOOK_ALIKE;
    enum style style = needs_care ? STYLE_WARNING : STYLE_PLAIN;
    row_add(row, shown->has_note ? STYLE_QUIET : style, "%s", summary_row(batch, index).text);
}

static void report(void *job, const char *step, size_t done, size_t total)
{
    if (done % PROGRESS_STEP == 0 || done == total)
        job_report(job, done, total, _("%s: %zu of %zu"), step, done, total);
}

struct patience batch_patience(struct batch *batch, struct job *job)
{
    batch->progress = (struct batch_progress){report, job};
    return patience_within(job_patience(job), ONE_PAYMENT_MS + batch_extra_ms(batch));
}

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
