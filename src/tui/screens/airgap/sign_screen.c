#include "tui/screens/airgap/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/screen.h"
#include "tui/parts/batch_view.h"
#include "tui/parts/file_input_screen.h"
#include "tui/parts/file_output_screen.h"
#include "tui/parts/unlock.h"
#include "wallet/airgap/unsigned_file.h"

struct sign_screen {
    struct unsigned_file unsigned_file;
    struct list rows;
    struct field passphrase;
    struct buf events;
    struct error error;
};

static void sign_screen_free(void *state)
{
    struct sign_screen *signing = state;
    unsigned_file_clear(&signing->unsigned_file);
    field_clear(&signing->passphrase);
    buf_clear(&signing->events);
    free(signing);
}

static bool sign(void *state, struct job *job, struct error *error)
{
    struct sign_screen *signing = state;
    bool needs_key = unsigned_file_needs_key(&signing->unsigned_file);
    OWNED(signer) *signer = needs_key ? unlock_signer(job, &signing->passphrase, error) : NULL;
    struct wallet *wallet = signer || !needs_key ? job_wallet(job, error) : NULL;
    return wallet &&
           unsigned_file_sign(&signing->unsigned_file, wallet, signer, &signing->events, error);
}

static void signed_or_not(void *state, const struct error *error)
{
    struct sign_screen *signing = state;
    job_keep_error(&signing->error, error);
    if (error)
        return;
    SCOPED(summary) summary = {0};
    summary_of_signed(&summary, &signing->unsigned_file);
    screen_close();
    file_output_open(&summary, &signing->events, "signed.jsonl");
}

static void submit(void *state)
{
    (void)state;
    static const struct job_type type = {.work = sign, .done = signed_or_not};
    job_run(&type, _("Unlocking your key, and signing…"));
}

static void describe_row(void *state, size_t index, struct row *row)
{
    const struct sign_screen *signing = state;
    batch_describe_row(row, &signing->unsigned_file.batch, index);
}

static void describe(void *state, struct view *view)
{
    struct sign_screen *signing = state;
    const struct batch *batch = &signing->unsigned_file.batch;
    bool needs_key = unsigned_file_needs_key(&signing->unsigned_file);
    summary_describe(view, &signing->unsigned_file.summary);
    if (batch->row_count > 1)
        view_list(view, &signing->rows, batch->row_count);
    else
        view_gap(view);
    if (needs_key)
        unlock_describe(view, &signing->passphrase);
    view_error(view, &signing->error);
    view_action(view, PRESS_ENTER, needs_key ? _("sign") : _("go on"), submit);
}

static bool check(void *result, const struct buf *file, struct job *job, struct error *error)
{
    struct sign_screen *signing = result;
    struct wallet *wallet = job_wallet(job, error);
    return wallet && unsigned_file_read(&signing->unsigned_file, wallet, file, error);
}

static void review(void *result)
{
    static const struct screen_type type = {.describe = describe, .free = sign_screen_free};
    struct sign_screen *signing = result;
    signing->rows.describe = describe_row;
    screen_open(&type, signing);
}

void sign_open(void)
{
    static const struct file_input_type type = {
        .title = N_("Sign a prepared file"),
        .text = N_("The file is checked against the circle that is pinned here. You will see what "
                   "follows from its evidence before anything is signed."),
        .read = check,
        .show = review,
        .result_size = sizeof(struct sign_screen),
        .free = sign_screen_free,
    };
    file_input_open(&type);
}
