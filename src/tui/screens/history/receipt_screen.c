#include "tui/screens/history/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/parts/file_output_screen.h"
#include "tui/view/field.h"
#include "wallet/history/lookup.h"
#include "wallet/history/pages.h"
#include "wallet/history/receipts.h"

struct issuing {
    struct field typed;
    struct digest note;
    struct buf file;
    struct buf page;
    struct error error;
};

static void issuing_free(void *state)
{
    struct issuing *issuing = state;
    field_clear(&issuing->typed);
    buf_clear(&issuing->file);
    buf_clear(&issuing->page);
    free(issuing);
}

static bool issue(void *state, struct job *job, struct error *error)
{
    struct issuing *issuing = state;
    struct wallet *wallet = job_wallet(job, error);
    struct patience patience = job_patience(job);
    buf_clear(&issuing->file);
    return wallet &&
           lookup_note(wallet, field_text(&issuing->typed), patience, &issuing->note, error) &&
           receipt_issue(&issuing->file, wallet, &issuing->note, patience, error) &&
           page_of_receipt(&issuing->page, wallet, &issuing->file, error);
}

static void issued(void *state, const struct error *error)
{
    struct issuing *issuing = state;
    job_keep_error(&issuing->error, error);
    if (error)
        return;
    struct hex_text note = digest_hex(&issuing->note);
    SCOPED(summary) summary = {.title = xstrdup(_("A receipt"))};
    summary_add(&summary, TONE_FACT, _("Note"), "%s", note.text);
    summary_add(&summary, TONE_ASIDE, NULL, "%s",
                _("Anyone can check it with the circle's link, and needs no network for that."));
    summary_add(&summary, TONE_ASIDE, NULL, "%s",
                _("End the name in .html for a page that people can read and print."));
    AUTO_FREE char *name = xasprintf("receipt-%.8s.json", note.text);
    screen_close();
    file_output_open_with_page(&summary, &issuing->file, &issuing->page, name);
}

static void submit(void *state)
{
    (void)state;
    static const struct job_type type = {.work = issue, .done = issued};
    job_run(&type, _("Gathering the proofs…"));
}

static void describe_issuing(void *state, struct view *view)
{
    struct issuing *issuing = state;
    view_title(view, _("Make a receipt"));
    view_field(view, _("Payment"), &issuing->typed);
    view_error(view, &issuing->error);
    view_onward(view, _("make it"), submit);
}

static struct issuing *open_issuing(void)
{
    static const struct screen_type type = {.describe = describe_issuing, .free = issuing_free};
    struct issuing *issuing = xcalloc(1, sizeof *issuing);
    issuing->typed.hint = _("its note, or its entry's number in the history");
    screen_open(&type, issuing);
    return issuing;
}

void receipt_open_asking(void)
{
    open_issuing();
}

void receipt_open(const struct digest *note)
{
    struct issuing *issuing = open_issuing();
    field_set(&issuing->typed, digest_hex(note).text);
    submit(issuing);
}
