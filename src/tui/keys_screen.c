#include "tui/keys_screen.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/key_text.h"
#include "tui/backup_screen.h"
#include "tui/chooser.h"
#include "tui/dialog.h"
#include "tui/screen.h"
#include "tui/session.h"
#include "tui/unlock.h"
#include "wallet/keyring.h"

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

static void open_relocking(void)
{
    static const struct screen_type type = {.describe = describe_relocking, .free = relocking_free};
    struct relocking *form = xcalloc(1, sizeof *form);
    form->chosen.is_secret = form->again.is_secret = true;
    screen_open(&type, form);
}

static void copy_public_key(void)
{
    dialog_copy(_("Your public key"), key_npub(&session_wallet()->key).text);
}

static void scan_public_key(void)
{
    dialog_qr(_("Your public key"), key_npub(&session_wallet()->key).text);
}

static void export_key(void)
{
    struct ncryptsec locked;
    struct error error;
    if (keyring_export(session_wallet(), &locked, &error))
        dialog_copy(_("Your key, encrypted with its passphrase (NIP-49)"), locked.text);
    else
        dialog_error(&error);
}

static bool has_secret(void)
{
    return session_wallet()->can_sign;
}

static const struct choice choices[] = {
    {'b', N_("back up"), N_("Save all that the relays can't give back"), backup_open, NULL},
    {'s', N_("sheet"), N_("Save a page to print, with the encrypted key"), backup_open_sheet,
     has_secret},
    {'c', N_("copy the public key"), N_("For a machine that watches it"), copy_public_key, NULL},
    {'Q', N_("QR code"), N_("The same, for a scanner"), scan_public_key, NULL},
    {'e', N_("export"), N_("Copy the encrypted key, for another program"), export_key, has_secret},
    {'p', N_("passphrase"), N_("Change the key's passphrase"), open_relocking, has_secret},
};

static void introduce(struct view *view)
{
    const struct wallet *wallet = session_wallet();
    view_title(view, _("Your key"));
    view_text(view, STYLE_PLAIN, "%s", key_hex(&wallet->key).text);
    view_text(view, STYLE_PLAIN, "%s", key_npub(&wallet->key).text);
    view_text(view, STYLE_QUIET,
              wallet->can_sign ? _("This home can sign with it, given the passphrase.")
                               : _("This home only watches it, and holds no secret."));
}

void keys_open(void)
{
    static const struct chooser chooser = {introduce, choices, ARRAY_LEN(choices)};
    chooser_open(&chooser);
}
