#include "tui/screens/keys/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/screen.h"
#include "tui/parts/dialog.h"
#include "tui/parts/unlock.h"
#include "wallet/home/keyring.h"

struct relocking {
    struct field old;
    struct field chosen;
    struct field again;
    struct error error;
};

static void empty_fields(struct relocking *form)
{
    field_clear(&form->old);
    field_clear(&form->chosen);
    field_clear(&form->again);
}

static void relocking_free(void *state)
{
    empty_fields(state);
    free(state);
}

static bool relock(void *state, struct job *job, struct error *error)
{
    struct relocking *form = state;
    if (!unlock_check_new(&form->chosen, &form->again, error))
        return false;
    OWNED(signer) *signer = unlock_signer(job, &form->old, error);
    struct wallet *wallet = signer ? job_wallet(job, error) : NULL;
    return wallet && keyring_relock(wallet, signer, field_secret(&form->chosen), error);
}

static void relocked(void *state, const struct error *error)
{
    struct relocking *form = state;
    job_keep_error(&form->error, error);
    empty_fields(form);
    screen_focus(0);
    if (error)
        return;
    screen_close();
    dialog_page(STYLE_GOOD, _("Done"), keyring_relocked_phrase());
}

static void submit(void *state)
{
    (void)state;
    static const struct job_type type = {.work = relock, .done = relocked};
    job_run(&type, _("Locking the key with your passphrase…"));
}

static void describe_relocking(void *state, struct view *view)
{
    struct relocking *form = state;
    view_title(view, _("Change the passphrase"));
    unlock_describe(view, &form->old);
    view_field(view, _("New passphrase"), &form->chosen);
    view_field(view, _("Once more"), &form->again);
    view_error(view, &form->error);
    view_action(view, PRESS_ENTER, _("change it"), submit);
}

void passphrase_open(void)
{
    static const struct screen_type type = {.describe = describe_relocking, .free = relocking_free};
    struct relocking *form = xcalloc(1, sizeof *form);
    form->chosen.is_secret = form->again.is_secret = true;
    screen_open(&type, form);
}
