#include "tui/screens/airgap/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/batch_view.h"
#include "tui/parts/dialog.h"
#include "tui/parts/file_input_screen.h"
#include "tui/screens/heart/screens.h"
#include "tui/screens/pay/screens.h"
#include "tui/screens/people/screens.h"
#include "wallet/airgap/signed_file.h"
#include "wallet/text/moment.h"

#include <stdlib.h>

struct sending {
    struct signed_file signed_file;
    struct error error;
};

static void sending_free(void *state)
{
    struct sending *sending = state;
    signed_file_clear(&sending->signed_file);
    free(sending);
}

static bool send_notes(struct signed_file *signed_file, struct wallet *wallet, struct job *job,
                       struct error *error)
{
    if (!signed_file_store(signed_file, wallet, error))
        return false;
    if (signed_file_is_early(signed_file, wallet)) {
        job_report(job, 0, 0, _("Waiting until %s to send it. Stopping this doesn't call it back."),
                   moment_phrase(signed_file->starts).text);
        if (!signed_file_await(signed_file, wallet, job_patience(job)))
            return true;
    }
    /* A payment by itself is followed by its own screen. */
    if (!signed_file->batch.is_single)
        batch_follow(&signed_file->batch, wallet, batch_patience(&signed_file->batch, job));
    return true;
}

static bool send_signed_file(void *state, struct job *job, struct error *error)
{
    struct sending *sending = state;
    struct signed_file *signed_file = &sending->signed_file;
    struct wallet *wallet = job_wallet(job, error);
    if (!wallet)
        return false;
    if (signed_file->kind->pays)
        return send_notes(signed_file, wallet, job, error);
    return signed_file->kind->send(signed_file, wallet, batch_patience(&signed_file->batch, job),
                                   error);
}

static void show_notes(struct batch *batch)
{
    if (batch->is_single && batch->rows[0].has_note)
        payment_open(&batch->rows[0].note);
    else
        batch_open_results(batch);
}

static void was_sent(void *state, const struct error *error)
{
    struct sending *sending = state;
    job_keep_error(&sending->error, error);
    if (error)
        return;
    screen_back_to(NULL);
    if (sending->signed_file.kind->pays)
        show_notes(&sending->signed_file.batch);
    else if (sending->signed_file.kind == &signable_join)
        join_show_result(sending->signed_file.membership);
    else if (sending->signed_file.kind == &signable_act)
        act_open_result(&sending->signed_file.act);
    else
        screen_notice(STYLE_GOOD, "%s", _(sending->signed_file.kind->was_sent));
}

static void submit(void *state)
{
    (void)state;
    static const struct job_type type = {send_signed_file, was_sent, .endless = true};
    job_run(&type, _("Sending…"));
}

static void describe(void *state, struct view *view)
{
    struct sending *sending = state;
    const struct signed_file *signed_file = &sending->signed_file;
    size_t count = signed_file->batch.row_count;
    if (signed_file->kind->pays)
        view_title(view, ngettext("%zu signed payment", "%zu signed payments", count), count);
    else
        view_title(view, "%s", _(signed_file->kind->to_send));
    view_text(view, STYLE_PLAIN,
              _("The signatures hold. Sending the same file again is always safe."));
    bool is_early = signed_file_is_early(signed_file, session_wallet());
    if (is_early)
        view_text(view, STYLE_WARNING, _("It is post-dated to %s. Keep Krog open until then."),
                  moment_phrase(signed_file->starts).text);
    view_error(view, &sending->error);
    view_action(view, PRESS_ENTER, is_early ? _("send when due") : _("send"), submit);
}

static bool check(void *result, const struct buf *file, struct job *job, struct error *error)
{
    struct sending *sending = result;
    struct wallet *wallet = job_wallet(job, error);
    return wallet && signed_file_read(&sending->signed_file, wallet, file, error);
}

static void show(void *result)
{
    static const struct screen_type type = {.describe = describe, .free = sending_free};
    screen_open(&type, result);
}

void send_open(void)
{
    static const struct file_input_type type = {
        .title = N_("Send what was signed"),
        .text = N_("Give the file that the signing box made."),
        .read = check,
        .show = show,
        .result_size = sizeof(struct sending),
        .free = sending_free,
    };
    file_input_open(&type);
}
