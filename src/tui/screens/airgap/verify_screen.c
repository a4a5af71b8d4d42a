#include "tui/screens/airgap/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/parts/batch_view.h"
#include "tui/parts/file_input_screen.h"
#include "wallet/history/receipts.h"

static void verdict_free(void *summary)
{
    summary_clear(summary);
    free(summary);
}

static bool check(void *summary, const struct buf *file, struct job *job, struct error *error)
{
    struct wallet *wallet = job_wallet(job, error);
    SCOPED(checked_receipt) checked = {0};
    if (!wallet || !receipt_check(&checked, file, &wallet->link.pin, wallet,
                                  patience_within(job_patience(job), STEP_MS), error))
        return false;
    summary_of_receipt(summary, &checked);
    return true;
}

static void describe_verdict(void *summary, struct view *view)
{
    summary_describe(view, summary);
    view_action(view, PRESS_ENTER, NULL, screen_back);
}

static void show_verdict(void *summary)
{
    static const struct screen_type type = {.describe = describe_verdict, .free = verdict_free};
    screen_open(&type, summary);
}

void verify_open(void)
{
    static const struct file_input_type type = {
        .title = N_("Check a receipt"),
        .text = N_("It is checked against this home's circle, as the payer's or the receiver's."),
        .read = check,
        .show = show_verdict,
        .result_size = sizeof(struct summary),
        .free = verdict_free,
    };
    file_input_open(&type);
}
