#include "tui/screens/keys/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"
#include "tui/parts/file_output_screen.h"
#include "tui/parts/unlock.h"
#include "tui/screens/home/start.h"
#include "wallet/home/backup.h"

struct backup_form {
    bool is_chosen; /* the passphrase is a new one, and not a key's or a backup's */
    char *folder;   /* to restore into */
    struct field file;
    struct field passphrase;
    struct field again;
    struct error error;
};

static void form_free(void *state)
{
    struct backup_form *form = state;
    free(form->folder);
    field_clear(&form->file);
    field_clear(&form->passphrase);
    field_clear(&form->again);
    free(form);
}

static bool asks_passphrase(void)
{
    return !session_request()->passphrase_file;
}

static struct secret *given_passphrase(struct backup_form *form, struct error *error)
{
    if (!asks_passphrase())
        return secret_read_file(session_request()->passphrase_file, error);
    if (form->is_chosen && !unlock_check_new(&form->passphrase, &form->again, error))
        return NULL;
    return secret_copy(field_secret(&form->passphrase));
}

/* True if the work has succeeded. */
static bool end_attempt(struct backup_form *form, const struct error *error)
{
    job_keep_error(&form->error, error);
    field_clear(&form->passphrase);
    field_clear(&form->again);
    screen_focus(form->error.code == ERROR_WRONG_PASSPHRASE && asks_passphrase());
    return !error;
}

static void describe_fields(struct backup_form *form, struct view *view)
{
    view_gap(view);
    form->file.is_path = true;
    view_field(view, _("File"), &form->file);
    if (asks_passphrase())
        view_field(view, _("Passphrase"), &form->passphrase);
    if (asks_passphrase() && form->is_chosen)
        view_field(view, _("Once more"), &form->again);
    view_error(view, &form->error);
}

static struct backup_form *new_form(void)
{
    struct backup_form *form = xcalloc(1, sizeof *form);
    form->passphrase.is_secret = form->again.is_secret = true;
    return form;
}

static bool write_backup(void *state, struct job *job, struct error *error)
{
    struct backup_form *form = state;
    AUTO_FREE char *path = dialog_path(field_text(&form->file));
    OWNED(secret) *passphrase = given_passphrase(form, error);
    struct wallet *wallet = passphrase ? job_wallet(job, error) : NULL;
    return wallet && backup_write(wallet, path, passphrase, error);
}

static void written(void *state, const struct error *error)
{
    if (!end_attempt(state, error))
        return;
    screen_close();
    screen_notice(STYLE_GOOD, _("Backed up. Keep the file away from this machine."));
}

static void submit_backup(void *state)
{
    (void)state;
    static const struct job_type type = {.work = write_backup, .done = written};
    job_run(&type, _("Encrypting the backup…"));
}

static void offer_sheet(void *state)
{
    (void)state;
    backup_open_sheet();
}

static void describe_backup(void *state, struct view *view)
{
    struct backup_form *form = state;
    view_title(view, _("Make a backup"));
    view_text(view, STYLE_PLAIN,
              form->is_chosen
                  ? _("The file holds this home's contacts, labels and tokens, under a passphrase "
                      "that you choose now.")
                  : _("If this computer is lost, so is your key. The file holds the key, "
                      "contacts, labels and tokens, under the key's passphrase. "
                      "Put it on a USB stick or another machine."));
    describe_fields(form, view);
    view_action(view, PRESS_ENTER, _("back up"), submit_backup);
    if (!form->is_chosen)
        view_action(view, PRESS_CONTROL('s'), _("sheet to print"), offer_sheet);
    view_action(view, PRESS_ESCAPE, _("later"), screen_back);
}

void backup_open(void)
{
    static const struct screen_type type = {.describe = describe_backup, .free = form_free};
    struct backup_form *form = new_form();
    form->is_chosen = !session_wallet()->can_sign;
    AUTO_FREE char *name = xasprintf("~/krog-%.8s.backup", key_hex(&session_wallet()->key).text);
    field_set(&form->file, name);
    screen_open(&type, form);
}

void backup_open_sheet(void)
{
    SCOPED(buf) page = {0};
    struct error error;
    if (!backup_sheet(&page, session_wallet(), &error)) {
        dialog_error(&error);
        return;
    }
    SCOPED(summary) summary = {.title = xstrdup(_("A sheet to print"))};
    summary_add(&summary, TONE_FACT, NULL, "%s",
                _("It has the link and the encrypted key, as text and as QR codes. Open it in a "
                  "browser, print it, and keep it apart from the passphrase."));
    file_output_open(&summary, &page, "~/krog-sheet.html");
}

/* The demonstration's home is thrown away. */
void backup_describe_reminder(struct view *view)
{
    if (!session_request()->demo && backup_is_due(session_wallet()))
        view_text(view, STYLE_WARNING,
                  view_is_plain(view) ? _("Your key has no backup yet.")
                                      : _("Your key has no backup yet. Press b to make one."));
}

static bool restore(void *state, struct job *job, struct error *error)
{
    (void)job;
    struct backup_form *form = state;
    AUTO_FREE char *path = dialog_path(field_text(&form->file));
    SCOPED(buf) file = {0};
    OWNED(secret) *passphrase =
        backup_load(&file, path, error) ? given_passphrase(form, error) : NULL;
    OWNED(wallet) *wallet = passphrase ? wallet_open(form->folder, HOME_CREATE, NULL, error) : NULL;
    return wallet && backup_restore(wallet, &file, passphrase, error);
}

static void restored(void *state, const struct error *error)
{
    if (!end_attempt(state, error))
        return;
    start_over();
    screen_notice(STYLE_GOOD, _("Restored. Your balance and history come back from the relays."));
}

static void submit_restore(void *state)
{
    (void)state;
    static const struct job_type type = {.work = restore, .done = restored};
    job_run(&type, _("Opening the backup…"));
}

static void describe_restore(void *state, struct view *view)
{
    view_title(view, _("Restore a backup"));
    view_text(view, STYLE_PLAIN, _("It opens with the passphrase that it was made with."));
    describe_fields(state, view);
    view_action(view, PRESS_ENTER, _("restore"), submit_restore);
}

void restore_open(void)
{
    static const struct screen_type type = {.describe = describe_restore, .free = form_free};
    struct backup_form *form = new_form();
    form->folder = xstrdup(session_wallet()->folder);
    screen_open(&type, form);
}
