#include "tui/parts/batch_view.h"

#include "base/i18n.h"

enum {
    ONE_PAYMENT_MS = 3 * STEP_MS,
    PROGRESS_STEP = 25, /* rows */
};

void summary_describe(struct view *view, const struct summary *summary)
{
    static const enum style styles[] = {
        [TONE_FACT] = STYLE_PLAIN,      [TONE_FIGURE] = STYLE_STRONG, [TONE_CLOCK] = STYLE_CLOCK,
        [TONE_WARNING] = STYLE_WARNING, [TONE_ASIDE] = STYLE_QUIET,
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
