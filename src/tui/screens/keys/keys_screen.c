#include "tui/screens/keys/screens.h"

#include "base/i18n.h"
#include "core/nostr/key_text.h"
#include "tui/app/session.h"
#include "tui/parts/chooser.h"
#include "tui/parts/dialog.h"
#include "wallet/home/keyring.h"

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

static bool has_passphrase(void)
{
    return has_secret() && !session_request()->demo;
}

static const struct choice choices[] = {
    {'b', N_("back up"), N_("Save all that the relays can't give back"), backup_open, NULL},
    {'s', N_("sheet"), N_("Save a page to print, with the encrypted key"), backup_open_sheet,
     has_secret},
    {'c', N_("copy the public key"), N_("For a machine that watches it"), copy_public_key, NULL},
    {'Q', N_("QR code"), N_("The same, for a scanner"), scan_public_key, NULL},
    {'e', N_("export"), N_("Copy the encrypted key, for another program"), export_key, has_secret},
    {'p', N_("passphrase"), N_("Change the key's passphrase"), passphrase_open, has_passphrase},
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
