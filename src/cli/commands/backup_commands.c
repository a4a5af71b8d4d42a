#include "base/i18n.h"
#include "cli/commands.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "cli/io/prompt.h"
#include "wallet/home/backup.h"
#include "wallet/home/keyring.h"

static void put_key(struct call *call)
{
    json_put_key(&call->out, "key", &call->wallet->key);
    json_put_bool(&call->out, "can_sign", call->wallet->can_sign);
}

static bool run_export(struct call *call, struct error *error)
{
    struct ncryptsec locked;
    if (!keyring_export(call->wallet, &locked, error))
        return false;
    json_put_text(&call->out, "ncryptsec", locked.text);
    say(call, "%s", locked.text);
    return true;
}

static bool run_passwd(struct call *call, struct error *error)
{
    OWNED(signer) *signer = prompt_signer(call, error);
    OWNED(secret) *passphrase =
        signer ? prompt_new_passphrase(call, "new-passphrase-file", error) : NULL;
    if (signer && !passphrase && error->code == ERROR_NEEDS_TERMINAL)
        return failf(error, ERROR_NEEDS_TERMINAL,
                     _("There is no terminal to ask for the new passphrase on. Use "
                       "--new-passphrase-file."));
    if (!passphrase || !keyring_relock(call->wallet, signer, passphrase, error))
        return false;
    put_key(call);
    say(call, "%s", keyring_relocked_phrase());
    return true;
}

static bool run_backup(struct call *call, struct error *error)
{
    const char *path = call->line.arguments[0];
    if (!call->wallet->has_key)
        return fail(error, ERROR_NO_KEY);
    OWNED(secret) *passphrase =
        call->wallet->can_sign ? prompt_passphrase(call, "passphrase-file", _("Passphrase:"), error)
                               : prompt_new_passphrase(call, "passphrase-file", error);
    if (!passphrase || !backup_write(call->wallet, path, passphrase, error))
        return false;
    put_key(call);
    say(call, "%s",
        _("Backed up. Keep the file away from this machine; only this passphrase opens it."));
    return true;
}

static bool run_restore(struct call *call, struct error *error)
{
    SCOPED(buf) file = {0};
    if (!backup_load(&file, call->line.arguments[0], error))
        return false;
    OWNED(secret) *passphrase =
        prompt_passphrase(call, "passphrase-file", _("The backup's passphrase:"), error);
    struct wallet *wallet = call->wallet;
    if (!passphrase || !backup_restore(wallet, &file, passphrase, error))
        return false;
    put_key(call);
    json_put_digest(&call->out, "circle", wallet->has_circle ? &wallet->link.pin.id : NULL);
    say(call, _("Restored the key %s. Its balance and history come back from the relays."),
        key_fingerprint(&wallet->key).text);
    return true;
}

static bool run_sheet(struct call *call, struct error *error)
{
    SCOPED(buf) page = {0};
    if (!backup_sheet(&page, call->wallet, error))
        return false;
    json_put_text(&call->out, "html", buf_text(&page));
    return call->json || output_write(call, page.data, page.length, error);
}

static const struct command commands[] = {
    {
        .syntax.name = "backup",
        .syntax.arguments = "FILE",
        .syntax.help = N_("write all that the relays can't give back, encrypted"),
        .syntax.least = 1,
        .syntax.most = 1,
        .needs = NEEDS_HOME,
        .run = run_backup,
    },
    {
        .syntax.name = "restore",
        .syntax.arguments = "FILE",
        .syntax.help = N_("fill a new home from a backup"),
        .syntax.least = 1,
        .syntax.most = 1,
        .needs = NEEDS_NEW_HOME,
        .run = run_restore,
    },
    {
        .syntax.name = "sheet",
        .syntax.help = N_("print the link and encrypted key as an HTML page"),
        .needs = NEEDS_HOME,
        .run = run_sheet,
    },
    {
        .syntax.name = "key export",
        .syntax.help = N_("print the key as an ncryptsec, under its passphrase"),
        .needs = NEEDS_HOME,
        .run = run_export,
    },
    {
        .syntax.name = "key passwd",
        .syntax.help = N_("change the key's passphrase"),
        .syntax.options = {{"new-passphrase-file", "FILE", N_("read the new one from this file")}},
        .needs = NEEDS_HOME,
        .run = run_passwd,
    },
};

const struct command_group backup_commands = {N_("Keeping the key safe"), commands,
                                              ARRAY_LEN(commands)};
