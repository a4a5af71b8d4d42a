#include "base/i18n.h"
#include "cli/commands.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "cli/io/prompt.h"
#include "core/nostr/key_text.h"
#include "wallet/home/keyring.h"

#include <unistd.h>

static bool run_show(struct call *call, struct error *error)
{
    const struct wallet *wallet = call->wallet;
    if (!wallet->has_key)
        return fail(error, ERROR_NO_KEY);
    json_put_key(&call->out, "key", &wallet->key);
    json_put_bool(&call->out, "can_sign", wallet->can_sign);
    json_put_text(&call->out, "npub", key_npub(&wallet->key).text);
    say(call, "%s\n%s", key_hex(&wallet->key).text, key_npub(&wallet->key).text);
    say(call, "%s",
        wallet->can_sign ? _("This home can sign with it, given the passphrase.")
                         : _("This home only watches it, and holds no secret."));
    return true;
}

static bool has_room_for_key(const struct call *call, struct error *error)
{
    return !call->wallet->has_key || fail(error, ERROR_KEY_EXISTS);
}

static bool read_dice(struct call *call, struct secret **dice, struct error *error)
{
    if (!call_flag(call, "dice"))
        return true;
    *dice = isatty(STDIN_FILENO) ? prompt_secret(call, _("Dice rolls, such as 50 of them:"), error)
                                 : secret_read(STDIN_FILENO, error);
    return *dice != NULL;
}

static bool run_new(struct call *call, struct error *error)
{
    OWNED(secret) *dice = NULL;
    if (!has_room_for_key(call, error) || !read_dice(call, &dice, error))
        return false;
    OWNED(secret) *passphrase = prompt_new_passphrase(call, "passphrase-file", error);
    if (!passphrase)
        return false;
    OWNED(signer) *signer = signer_generate(dice);
    if (!keyring_store(call->wallet, signer, passphrase, error) || !run_show(call, error))
        return false;
    say(call, "%s", _("Nobody can reset the key or its passphrase: keep a \"krog backup\"."));
    return true;
}

static bool run_import(struct call *call, struct error *error)
{
    if (!has_room_for_key(call, error))
        return false;
    OWNED(secret) *pasted =
        isatty(STDIN_FILENO) ? prompt_secret(call, _("Secret key (hex, nsec or ncryptsec):"), error)
                             : secret_read(STDIN_FILENO, error);
    if (!pasted)
        return false;
    bool is_locked = signer_import_is_locked(pasted);
    OWNED(signer) *readable = is_locked ? NULL : signer_import(pasted, NULL, error);
    if (!is_locked && !readable)
        return false;
    OWNED(secret) *passphrase =
        is_locked ? prompt_passphrase(call, "passphrase-file", _("Its passphrase:"), error)
                  : prompt_new_passphrase(call, "passphrase-file", error);
    return passphrase && keyring_import(call->wallet, pasted, passphrase, error) &&
           run_show(call, error);
}

static bool run_watch(struct call *call, struct error *error)
{
    struct key key;
    return key_from_typed(&key, call->line.arguments[0], error) &&
           keyring_watch(call->wallet, &key, error) && run_show(call, error);
}

static const struct command commands[] = {
    {
        .syntax.name = "key new",
        .syntax.help = N_("make a key, kept under a passphrase"),
        .syntax.options = {{"dice", NULL, N_("mix your own dice rolls into it")}},
        .needs = NEEDS_NEW_HOME,
        .run = run_new,
    },
    {
        .syntax.name = "key import",
        .syntax.help = N_("read hex, an nsec or an ncryptsec from standard input"),
        .needs = NEEDS_NEW_HOME,
        .run = run_import,
    },
    {
        .syntax.name = "key watch",
        .syntax.arguments = "KEY",
        .syntax.help = N_("follow a key without holding its secret"),
        .syntax.least = 1,
        .syntax.most = 1,
        .needs = NEEDS_NEW_HOME,
        .run = run_watch,
    },
    {
        .syntax.name = "key show",
        .syntax.help = N_("show the public key"),
        .needs = NEEDS_HOME,
        .run = run_show,
    },
};

const struct command_group key_commands = {N_("Keys"), commands, ARRAY_LEN(commands)};
