#include "cli/commands/pay.h"

#include "base/i18n.h"
#include "base/text.h"
#include "cli/commands/batch_output.h"
#include "cli/commands/people_commands.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "cli/io/prompt.h"
#include "wallet/home/keyring.h"
#include "wallet/pay/follow.h"
#include "wallet/pay/order_code.h"
#include "wallet/pay/post.h"
#include "wallet/pay/review.h"
#include "wallet/people/members.h"

bool pay_read_options(struct call *call, struct order *order, struct error *error)
{
    const char *token = call_option(call, "once");
    const char *memo = call_option(call, "memo");
    const char *max = call_option(call, "max");
    const char *message = call_option(call, "message");
    order->again = call_flag(call, "again");
    if ((token && !order_set_token(order, token, error)) ||
        (memo && !order_set_memo(order, memo, error)) ||
        (message && !order_set_message(order, message, &call->wallet->key, error)))
        return false;
    return !max || order_set_max(order, call->wallet, max, call->patience, error);
}

static bool read_receiver(struct call *call, const char *to, struct order *order,
                          struct error *error)
{
    const char *code = call_option(call, "code");
    if (code)
        return order_address_shop(order, call->wallet, to, code, call->patience, error) &&
               order_set_code(order, code, error);
    if (order_address(order, call->wallet, to, error))
        return true;
    if (error->code == ERROR_BAD_KEY && text_equal(strrchr(to, '.'), ".csv"))
        error_setf(error, ERROR_BAD_KEY, _("For a payroll, put --batch before the file."));
    else if (error->code == ERROR_BAD_KEY)
        return offer_public_match(call, to, order, error);
    return false;
}

bool pay_read_order(struct call *call, const char *to, const char *amount, struct order *order,
                    struct error *error)
{
    if (!read_receiver(call, to, order, error) || !pay_read_options(call, order, error))
        return false;
    const struct office *office = order_office(order, call->wallet, call->patience, error);
    return office && order_set_price(order, amount, &office->currency, error);
}

static void remark_progress(void *context, const struct payment *payment)
{
    enum payment_status *said = context;
    if (payment->status != *said && payment_status_is_open(payment->status))
        remark("%s", phrase_payment(payment).text);
    *said = payment->status;
}

void pay_follow(struct call *call, struct payment *payment)
{
    call_renew_patience(call);
    enum payment_status said = payment->status;
    struct payment_progress progress = {remark_progress, &said};
    payment_follow(call->wallet, payment, call->json ? NULL : &progress, call->patience);

    json_put_payment(&call->out, payment);
    call->outcome = payment_outcome(payment);
    if (call->outcome == OUTCOME_USAGE || call->outcome == OUTCOME_FORK)
        json_put_text(&call->out, "error", error_name(payment->reason));
    say(call, "%s", phrase_payment(payment).text);
    if (payment->status != PAYMENT_PAID)
        say(call, "%s", phrase_payment_advice(payment).text);
    say(call, _("Note %s"), digest_hex(&payment->note.id).text);
    post_send(call->wallet, patience_within(call->patience, POST_BESIDE_MS));
    if (post_waits_beside(call->wallet, &payment->note.id) && !call->json)
        remark("%s", _("Its message is kept, and \"krog payments\" sends it later."));
}

/*
 * A script that has said yes gets only the warnings, and waits for a name only to guard a contact.
 */
static void show_review(struct call *call, const struct plan *plan)
{
    const struct link *to = &plan->order.to;
    bool is_asked = !call_flag(call, "yes");
    if (is_asked || person_recall(call->wallet, &to->pin.id, &to->receiver).is_contact)
        members_check(call->wallet, to, call->patience);
    struct person receiver = person_recall(call->wallet, &to->pin.id, &to->receiver);
    if (is_asked || !call->json) {
        SCOPED(summary) summary = {0};
        summary_of_plan(&summary, plan, &receiver, true);
        remark_summary(&summary, NULL);
        return;
    }
    struct phrases warnings[] = {phrase_plan_warnings(plan), person_warnings(&receiver)};
    for (size_t i = 0; i < ARRAY_LEN(warnings); i++)
        for (size_t j = 0; j < warnings[i].count; j++)
            remark(_("Warning: %s"), warnings[i].lines[j].text);
}

bool pay_may_sign(const struct call *call, struct error *error)
{
    if (cancel_is_raised(call->patience.cancel))
        return fail(error, ERROR_DECLINED);
    if (patience_is_over(call->patience))
        return fail(error, ERROR_TIMEOUT);
    return true;
}

static bool review_and_sign(struct call *call, const struct order *order,
                            const struct balance *payer, struct payment *payment,
                            struct error *error)
{
    call_renew_patience(call);
    SCOPED(plan) plan = {0};
    if (!plan_prove(&plan, call->wallet, order, payer, call->patience, error))
        return false;
    show_review(call, &plan);
    if (!prompt_confirm(call, _("Sign and pay?"), error))
        return false;
    OWNED(signer) *signer = prompt_signer(call, error);
    if (!signer)
        return false;
    return pay_may_sign(call, error) && plan_sign(&plan, call->wallet, signer, payment, error);
}

bool pay_show_refusal(struct call *call, const struct error *error)
{
    if (!plan_is_refusal(error->code))
        return false;
    json_put_refusal(&call->out, error);
    if (!call->json)
        remark("krog: %s", error->message);
    call->outcome = OUTCOME_FAILED;
    return true;
}

static bool find_or_make(struct call *call, const struct order *order, struct payment *payment,
                         struct error *error)
{
    call_renew_patience(call);
    struct recollection recalled;
    if (!order_recall(order, call->wallet, call->patience, &recalled, error))
        return false;
    if (!recalled.found)
        return review_and_sign(call, order, &recalled.payer, payment, error);
    if (!call->json)
        remark("%s", _("This token was used before, so nothing new is signed. That payment:"));
    *payment = recalled.earlier;
    return true;
}

bool pay_order(struct call *call, const struct order *order, struct error *error)
{
    if (!keyring_can_sign(call->wallet, error) || !prompt_can_confirm(call, error))
        return false;
    struct payment payment;
    if (!find_or_make(call, order, &payment, error)) {
        call->may_have_note = order_may_have_note(order, call->wallet);
        if (error_outcome(error->code) == OUTCOME_UNKNOWN && !call->may_have_note)
            error_setf(error, error->code, "%s %s", error_text(ERROR_DECLINED), error->message);
        return pay_show_refusal(call, error);
    }
    pay_follow(call, &payment);
    return true;
}
