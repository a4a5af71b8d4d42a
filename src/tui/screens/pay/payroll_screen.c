#include "tui/screens/pay/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/screen.h"
#include "tui/parts/batch_view.h"
#include "tui/parts/unlock.h"

struct payroll_review {
    struct batch batch;
    struct summary summary;
    struct list rows;
    struct field passphrase;
    struct error error;
};

static void review_free(void *state)
{
    struct payroll_review *review = state;
    batch_clear(&review->batch);
    summary_clear(&review->summary);
    field_clear(&review->passphrase);
    free(review);
}

static bool pay(void *state, struct job *job, struct error *error)
{
    struct payroll_review *review = state;
    struct batch *batch = &review->batch;
    OWNED(signer) *signer = unlock_signer(job, &review->passphrase, error);
    struct wallet *wallet = signer ? job_wallet(job, error) : NULL;
    return wallet && batch_pay(batch, wallet, signer, batch_patience(batch, job), error);
}

static void paid(void *state, const struct error *error)
{
    struct payroll_review *review = state;
    job_keep_error(&review->error, error);
    if (!error)
        batch_open_results(&review->batch);
}

static void submit(void *state)
{
    (void)state;
    static const struct job_type type = {pay, paid, .endless = true};
    job_run(&type, _("Signing and paying…"));
}

static void describe_row(void *state, size_t index, struct row *row)
{
    const struct payroll_review *review = state;
    batch_describe_row(row, &review->batch, index);
}

static void describe(void *state, struct view *view)
{
    struct payroll_review *review = state;
    summary_describe(view, &review->summary);
    view_list(view, &review->rows, review->batch.row_count);
    unlock_describe(view, &review->passphrase);
    view_error(view, &review->error);
    view_action(view, PRESS_ENTER, _("sign and pay them all"), submit);
}

void payroll_review_open(struct batch *batch)
{
    static const struct screen_type type = {.describe = describe, .free = review_free};
    if (batch_unsigned_count(batch) == 0) {
        batch_open_results(batch);
        screen_notice(STYLE_PLAIN, _("This token was used before, so nothing new was signed."));
        return;
    }
    struct payroll_review *review = xcalloc(1, sizeof *review);
    review->batch = *batch;
    *batch = (struct batch){0};
    summary_of_payroll(&review->summary, &review->batch);
    review->rows.describe = describe_row;
    screen_open(&type, review);
}
