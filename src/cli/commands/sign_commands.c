/* The signing box's side of the air gap. None of these commands has a net. */
#include "base/i18n.h"
#include "cli/commands.h"
#include "cli/commands/batch_output.h"
#include "cli/commands/pay_options.h"
#include "cli/io/carry_input.h"
#include "cli/io/frames.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "cli/io/prompt.h"
#include "wallet/airgap/unsigned_file.h"
#include "wallet/home/keyring.h"
#include "wallet/pay/signing_log.h"

static bool run_sign(struct call *call, struct error *error)
{
    SCOPED(buf) file = {0};
    SCOPED(unsigned_file) unsigned_file = {0};
    if (!keyring_can_sign(call->wallet, error) || !prompt_can_confirm(call, error) ||
        !carry_input_read(call, call->line.arguments[0], &file, error) ||
        !unsigned_file_read(&unsigned_file, call->wallet, &file, error))
        return false;
    remark_summary(&unsigned_file.summary, &unsigned_file.batch);

    OWNED(signer) *signer = NULL;
    if (unsigned_file_needs_key(&unsigned_file)) {
        signer = prompt_confirm(call, _("Sign this?"), error) ? prompt_signer(call, error) : NULL;
        if (!signer)
            return false;
    }
    if (cancel_is_raised(call->patience.cancel))
        return fail(error, ERROR_DECLINED);
    SCOPED(buf) events = {0};
    return unsigned_file_sign(&unsigned_file, call->wallet, signer, &events, error) &&
           output_write(call, events.data, events.length, error);
}

static bool run_frames(struct call *call, struct error *error)
{
    SCOPED(buf) file = {0};
    return carry_input_read(call, call->line.arguments[0], &file, error) &&
           frames_show(call, &file, error);
}

static bool set_cap(struct call *call, const char *typed, struct error *error)
{
    struct amount cap;
    if (!signing_log_read_cap(&cap, call->wallet, typed, error))
        return false;
    bool needs_key = signing_log_cap_needs_key(call->wallet, cap);
    OWNED(signer) *signer = needs_key ? prompt_signer(call, error) : NULL;
    return (signer || !needs_key) && signing_log_set_cap(call->wallet, cap, signer, error);
}

static bool run_cap(struct call *call, struct error *error)
{
    struct wallet *wallet = call->wallet;
    if (call->line.arguments[0] && !set_cap(call, call->line.arguments[0], error))
        return false;
    struct amount cap = signing_log_cap(wallet);
    json_put_amount_if(&call->out, "cap", cap, cap.minor > 0);
    json_put_amount(&call->out, "used", signing_log_used(wallet));
    say(call, "%s", signing_log_cap_phrase(wallet).text);
    return db_check(wallet->db, error);
}

static void put_entry(struct buf *out, const struct signing_log_entry *entry)
{
    bool pays = entry->amount.minor > 0;
    json_open_object(out, NULL);
    json_put_digest(out, "id", &entry->id);
    json_put_int(out, "kind", entry->kind);
    json_put_int(out, "signed_at", entry->signed_at);
    json_put_int(out, "created_at", entry->starts);
    json_put_key(out, "to", pays ? &entry->receiver : NULL);
    json_put_amount_if(out, "amount", entry->amount, pays);
    json_close_object(out);
}

static bool run_log(struct call *call, struct error *error)
{
    struct signing_log_entry entry;
    json_open_array(&call->out, "signed");
    for (size_t number = 1; signing_log_entry(call->wallet, number, &entry); number++) {
        put_entry(&call->out, &entry);
        say(call, "%s", signing_log_line(call->wallet, &entry).text);
    }
    json_close_array(&call->out);
    say(call, "%s", signing_log_cap_phrase(call->wallet).text);
    return db_check(call->wallet->db, error);
}

static const struct command commands[] = {
    {
        .syntax.name = "sign",
        .syntax.arguments = "FILE",
        .syntax.help = N_("check and show a prepared file, and print it signed"),
        .syntax.least = 1,
        .syntax.most = 1,
        .syntax.options = {YES_OPTION},
        .needs = NEEDS_MEMBER,
        .run = run_sign,
    },
    {
        .syntax.name = "frames",
        .syntax.arguments = "FILE",
        .syntax.help = N_("show a file as moving QR codes (BBQr)"),
        .syntax.least = 1,
        .syntax.most = 1,
        .needs = NEEDS_NOTHING,
        .run = run_frames,
    },
    {
        .syntax.name = "log",
        .syntax.help = N_("list the payments and files signed in this home"),
        .needs = NEEDS_MEMBER,
        .run = run_log,
    },
    {
        .syntax.name = "cap",
        .syntax.arguments = "[AMOUNT | off]",
        .syntax.help = N_("show or set the most that this home signs in 24 hours"),
        .syntax.most = 1,
        .needs = NEEDS_MEMBER,
        .run = run_cap,
    },
};

const struct command_group sign_commands = {N_("On the signing box"), commands,
                                            ARRAY_LEN(commands)};
