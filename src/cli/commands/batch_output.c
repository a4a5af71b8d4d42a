#include "cli/commands/batch_output.h"

#include "base/i18n.h"
#include "base/text.h"
#include "cli/commands/pay.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "wallet/airgap/prepare.h"
#include "wallet/payroll/payroll.h"

#include <stdio.h>
#include <unistd.h>

enum {
    PROGRESS_STEP = 100, /* rows */
    PROGRESS_COLUMNS = 60,
};

/* The line is left for whatever is printed next to overwrite. */
static void show_progress(void *context, const char *step, size_t done, size_t total)
{
    (void)context;
    if (total > PROGRESS_STEP && (done % PROGRESS_STEP == 0 || done == total))
        fprintf(stderr, "%-*s\r", PROGRESS_COLUMNS,
                done < total ? phrase_format(_("%s: %zu of %zu"), step, done, total).text : "");
}

void batch_make_room(struct call *call, struct batch *batch)
{
    call_renew_patience(call);
    if (!call_flag(call, "timeout") && call->patience.deadline != NEVER)
        call->patience.deadline += batch_extra_ms(batch);
    if (isatty(STDERR_FILENO))
        batch->progress.report = show_progress;
}

bool batch_from_call(struct call *call, struct batch *batch, struct error *error)
{
    struct order terms = {0};
    if (!pay_read_options(call, &terms, error) || !batch_set_terms(batch, &terms, error) ||
        !payroll_read(batch, call->wallet, call_option(call, "batch"),
                      call_option(call, "encoding"), call->patience, error))
        return false;
    sheet_reading_put_json(&call->out, &batch->reading);
    batch_make_room(call, batch);
    return true;
}

static void print_lines(FILE *stream, const struct summary *summary)
{
    size_t width = 0;
    for (size_t i = 0; i < summary->count; i++)
        if (summary->lines[i].label)
            width = max_size(width, text_width(summary->lines[i].label));
    for (size_t i = 0; i < summary->count; i++) {
        const struct summary_line *line = &summary->lines[i];
        if (line->label)
            output_line(stream, "  %s%*s  %s", line->label, (int)(width - text_width(line->label)),
                        "", line->text);
    }
    for (size_t i = 0; i < summary->count; i++) {
        const struct summary_line *line = &summary->lines[i];
        if (!line->label)
            output_line(stream, line->tone == TONE_WARNING ? _("  Warning: %s") : "  %s",
                        line->text);
    }
}

void remark_summary(const struct summary *summary, const struct batch *batch)
{
    remark("%s", summary->title);
    for (size_t i = 0; batch && !batch->is_single && i < batch->row_count; i++)
        remark("%s", summary_row(batch, i).text);
    print_lines(stderr, summary);
}

void say_summary(const struct call *call, const struct summary *summary)
{
    say(call, "%s", summary->title);
    if (!call->json)
        print_lines(stdout, summary);
}

static bool put_row(struct call *call, const struct batch_row *row, struct error *error)
{
    struct payment payment;
    struct error refusal;
    error_set(&refusal, row->reason);
    if (row->has_note && !batch_payment(row, call->wallet, &payment, error))
        return false;
    json_open_object(&call->out, NULL);
    json_put_int(&call->out, "row", (int64_t)row->number);
    if (row->has_note)
        json_put_payment(&call->out, &payment);
    else
        json_put_refusal(&call->out, &refusal);
    json_close_object(&call->out);
    return true;
}

bool show_batch(struct call *call, const struct batch *batch, struct error *error)
{
    json_open_array(&call->out, "payments");
    for (size_t i = 0; i < batch->row_count; i++) {
        if (!call->json)
            say(call, "%s", summary_row_result(batch, i, call->wallet).text);
        else if (!put_row(call, &batch->rows[i], error))
            return false;
    }
    json_close_array(&call->out);
    say(call, "%s", summary_tally(batch).text);
    if (*summary_advice(batch))
        say(call, "%s", summary_advice(batch));
    call->outcome = batch_tally(batch).outcome;
    return true;
}

bool print_carried(struct call *call, const struct carried *carried, const struct batch *batch,
                   struct error *error)
{
    SCOPED(buf) file = {0};
    carried_write(&file, carried);
    if (!output_write(call, file.data, file.length, error))
        return false;
    SCOPED(summary) summary = {0};
    summary_of_prepared(&summary, carried, batch);
    remark_summary(&summary, call->json ? NULL : batch);
    if (carried->unsigned_events.count > 0)
        remark("%s", _("Carry the file to the signing box, and run \"krog sign FILE\" there."));
    return true;
}
