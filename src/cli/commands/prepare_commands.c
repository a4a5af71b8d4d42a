/* The online machine's side of the air gap. */
#include "base/i18n.h"
#include "cli/commands.h"
#include "cli/commands/act_commands.h"
#include "cli/commands/batch_output.h"
#include "cli/commands/circle_commands.h"
#include "cli/commands/pay.h"
#include "cli/commands/pay_options.h"
#include "cli/commands/people_commands.h"
#include "cli/io/carry_input.h"
#include "cli/io/output.h"
#include "wallet/airgap/prepare.h"
#include "wallet/airgap/signed_file.h"
#include "wallet/text/moment.h"

static bool read_single(struct call *call, struct batch *batch, struct error *error)
{
    struct order order = {0};
    batch->is_single = true;
    return pay_read_order(call, call->line.arguments[0], call->line.arguments[1], &order, error) &&
           batch_set_terms(batch, &order, error) &&
           batch_add(batch, call->wallet, &order, 1, error);
}

static bool run_prepare_pay(struct call *call, struct error *error)
{
    SCOPED(batch) batch = {0};
    SCOPED(carried) carried = {0};
    return (call_option(call, "batch") ? batch_from_call : read_single)(call, &batch, error) &&
           prepare_batch(&carried, &batch, call->wallet, call_option(call, "at"), call->patience,
                         error) &&
           print_carried(call, &carried, &batch, error);
}

static bool prepare(struct call *call, const struct signable *kind, struct error *error)
{
    SCOPED(carried) carried = {0};
    return prepare_signable(&carried, kind, call->wallet, call->line.arguments[0], call->patience,
                            error) &&
           print_carried(call, &carried, NULL, error);
}

static bool run_prepare_join(struct call *call, struct error *error)
{
    return read_join_options(call, error) && prepare(call, &signable_join, error);
}

static bool run_prepare_name(struct call *call, struct error *error)
{
    return prepare(call, &signable_name, error);
}

static void await_start(struct call *call, const struct signed_file *signed_file)
{
    bool is_early = signed_file_is_early(signed_file, call->wallet);
    if (is_early && !call_flag(call, "wait"))
        remark(_("It isn't due until %s. Send it again then, or now with --wait."),
               moment_phrase(signed_file->starts).text);
    else if (is_early)
        remark(_("Waiting until %s to send it. Stopping this doesn't call it back."),
               moment_phrase(signed_file->starts).text);
    if (call_flag(call, "wait"))
        signed_file_await(signed_file, call->wallet, call->patience);
}

static bool send_notes(struct call *call, struct signed_file *signed_file, struct error *error)
{
    struct batch *batch = &signed_file->batch;
    /* They are signed, and another copy may have sent them. */
    call->may_have_note = true;
    if (!signed_file_store(signed_file, call->wallet, error))
        return false;
    batch_make_room(call, batch);
    await_start(call, signed_file);
    if (!batch->is_single) {
        batch_follow(batch, call->wallet, call->patience);
        return show_batch(call, batch, error);
    }
    struct payment payment;
    if (!batch->rows[0].has_note)
        return fail(error, batch->rows[0].reason);
    if (!payment_load(call->wallet, &batch->rows[0].note, &payment, error))
        return false;
    pay_follow(call, &payment);
    return true;
}

static bool run_send(struct call *call, struct error *error)
{
    SCOPED(buf) file = {0};
    SCOPED(signed_file) signed_file = {0};
    if (!carry_input_read(call, call->line.arguments[0], &file, error) ||
        !signed_file_read(&signed_file, call->wallet, &file, error))
        return false;
    if (!call->net)
        return fail(error, ERROR_OFFLINE);
    if (signed_file.kind->pays)
        return send_notes(call, &signed_file, error);
    if (!signed_file.kind->send(&signed_file, call->wallet, call->patience, error))
        return false;
    if (signed_file.kind == &signable_join)
        show_membership(call, signed_file.membership);
    else if (signed_file.kind == &signable_name)
        show_name(call);
    else if (signed_file.kind == &signable_act)
        show_act_result(call, &signed_file.act);
    else
        say(call, "%s", _(signed_file.kind->was_sent));
    return true;
}

static const struct command commands[] = {
    {
        .syntax.name = "prepare pay",
        .syntax.arguments = "TO [AMOUNT]",
        .syntax.help = N_("print a payment to carry to the signing box"),
        .syntax.least = 1,
        .syntax.most = 2,
        .syntax.options = {AT_OPTION, ONCE_OPTION, AGAIN_OPTION, MAX_OPTION, MEMO_OPTION},
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_prepare_pay,
    },
    {
        .syntax.name = "prepare pay --batch",
        .syntax.help = N_("the same for each row of a payroll"),
        .syntax.options = {BATCH_OPTION, AT_OPTION, BATCH_ONCE_OPTION, AGAIN_OPTION,
                           BATCH_MAX_OPTION, ENCODING_OPTION},
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_prepare_pay,
    },
    {
        .syntax.name = "prepare join",
        .syntax.help = N_("the same for asking to join"),
        .syntax.options = {REPLACING_OPTION, REFERENCE_OPTION},
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_prepare_join,
    },
    {
        .syntax.name = "prepare name",
        .syntax.arguments = "NAME",
        .syntax.help = N_("the same for taking a public name"),
        .syntax.least = 1,
        .syntax.most = 1,
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_prepare_name,
    },
    {
        .syntax.name = "send",
        .syntax.arguments = "FILE",
        .syntax.help = N_("send what the box signed; it can be repeated"),
        .syntax.least = 1,
        .syntax.most = 1,
        .syntax.options = {{"wait", NULL, N_("wait until a post-dated payment is due")}},
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_send,
    },
};

const struct command_group prepare_commands = {N_("With the key on a signing box"), commands,
                                               ARRAY_LEN(commands)};
