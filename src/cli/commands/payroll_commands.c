#include "base/i18n.h"
#include "cli/commands.h"
#include "cli/commands/batch_output.h"
#include "cli/commands/pay.h"
#include "cli/commands/pay_options.h"
#include "cli/io/prompt.h"
#include "wallet/home/keyring.h"

static bool review_and_pay(struct call *call, struct batch *batch, struct error *error)
{
    SCOPED(summary) summary = {0};
    summary_of_payroll(&summary, batch);
    if (!call->json || !call_flag(call, "yes"))
        remark_summary(&summary, batch);
    if (!prompt_confirm(call, _("Sign and pay them all?"), error))
        return false;
    OWNED(signer) *signer = prompt_signer(call, error);
    if (!signer)
        return false;
    batch_make_room(call, batch);
    if (!pay_may_sign(call, error))
        return false;
    call->may_have_note = true;
    return batch_pay(batch, call->wallet, signer, call->patience, error);
}

static bool run_payroll(struct call *call, struct error *error)
{
    SCOPED(batch) batch = {0};
    if (!keyring_can_sign(call->wallet, error) || !prompt_can_confirm(call, error) ||
        !batch_from_call(call, &batch, error) ||
        !batch_prove(&batch, call->wallet, NULL, call->patience, error))
        return false;
    if (batch_unsigned_count(&batch) == 0)
        batch_follow(&batch, call->wallet, call->patience);
    else if (!review_and_pay(call, &batch, error))
        return false;
    return show_batch(call, &batch, error);
}

static const struct command commands[] = {
    {
        .syntax.name = "pay --batch",
        .syntax.help = N_("pay each row of a CSV with to, amount and memo"),
        .syntax.options = {BATCH_OPTION, YES_OPTION, BATCH_ONCE_OPTION, AGAIN_OPTION,
                           BATCH_MAX_OPTION, ENCODING_OPTION},
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_payroll,
    },
};

const struct command_group payroll_commands = {N_("Payroll"), commands, ARRAY_LEN(commands)};
