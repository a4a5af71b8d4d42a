#include "base/i18n.h"
#include "cli/commands.h"
#include "cli/commands/pay.h"
#include "cli/commands/pay_options.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "wallet/pay/follow.h"
#include "wallet/pay/post.h"
#include "wallet/people/people.h"

static bool run_pay(struct call *call, struct error *error)
{
    struct order order = {0};
    return pay_read_order(call, call->line.arguments[0], call->line.arguments[1], &order, error) &&
           pay_order(call, &order, error);
}

static void say_payment(const struct call *call, const struct payment *payment)
{
    const struct note *note = &payment->note;
    struct account receiver = account_of_key(&note->receiver);
    struct phrase name = person_name(call->wallet, &note->to_circle.id, &receiver);
    say(call, _("%s %s · %s to %s%s%s"), phrase_date(note->created_at).text,
        phrase_time(note->created_at).text, phrase_money(note->amount, &payment->currency).text,
        phrase_party(&receiver, name.text).text, *payment->memo ? " · " : "", payment->memo);
    say(call, "  %s", phrase_payment(payment).text);
    if (payment->reason != ERROR_NONE && !payment_status_is_open(payment->status))
        say(call, "  %s", phrase_payment_advice(payment).text);
    else if (payment->reason != ERROR_NONE)
        say(call, "  %s", phrase_waiting(payment->reason));
    say(call, _("  Note %s"), digest_hex(&note->id).text);
}

static bool run_payments(struct call *call, struct error *error)
{
    SCOPED(payment_list) list = {0};
    if (!payments_move_on(call->wallet, call->patience, NULL, error) ||
        !payments_list(call->wallet, PAYMENTS_ALL, SIZE_MAX, &list, error))
        return false;
    post_send(call->wallet, call->patience);
    json_open_array(&call->out, "payments");
    for (size_t i = 0; i < list.count; i++) {
        struct payment payment;
        if (!payment_load(call->wallet, &list.notes[i], &payment, error))
            return false;
        json_open_object(&call->out, NULL);
        json_put_payment(&call->out, &payment);
        json_close_object(&call->out);
        say_payment(call, &payment);
    }
    json_close_array(&call->out);
    if (list.count == 0)
        say(call, "%s", _("This home has made no payments yet."));
    return true;
}

static const struct command commands[] = {
    {
        .syntax.name = "pay",
        .syntax.arguments = "TO [AMOUNT]",
        .syntax.help = N_("pay a key, a link or a contact, in their currency"),
        .syntax.least = 1,
        .syntax.most = 2,
        .syntax.options = {YES_OPTION, ONCE_OPTION, AGAIN_OPTION, MAX_OPTION, MEMO_OPTION,
                           CODE_OPTION, MESSAGE_OPTION},
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_pay,
    },
    {
        .syntax.name = "payments",
        .syntax.help = N_("move open payments on, and list them all"),
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_payments,
    },
};

const struct command_group pay_commands = {N_("Paying"), commands, ARRAY_LEN(commands)};
