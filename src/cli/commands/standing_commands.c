/* Standing orders, and paying what is due. */
#include "base/i18n.h"
#include "cli/commands.h"
#include "cli/commands/pay.h"
#include "cli/commands/pay_options.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "wallet/history/history.h"
#include "wallet/home/keyring.h"
#include "wallet/shop/standing.h"

static void show_order(struct call *call, const struct standing_order *order, struct day today)
{
    struct buf *out = &call->out;
    struct day_text next = day_text(standing_day(order));
    json_put_text(out, "name", order->name);
    json_put_key(out, "to", &order->to.receiver);
    json_put_digest(out, "circle", &order->to.pin.id);
    json_put_amount(out, "amount", order->price);
    json_put_text(out, "currency", order->currency.code);
    json_put_amount_if(out, "max", order->max, order->max.minor > 0);
    json_put_text(out, "every", order->is_weekly ? "week" : "month");
    json_put_text(out, "first", day_text(order->days.first).text);
    json_put_text(out, "last", order->days.has_last ? day_text(order->days.last).text : NULL);
    json_put_text(out, "next", standing_has_ended(order) ? NULL : next.text);
    json_put_bool(out, "due", standing_is_due(order, today));
    struct person to = person_recall(call->wallet, &order->to.pin.id, &order->to.receiver);
    say(call, "%s · %s · %s · %s", order->name, person_label(&to).text,
        standing_terms_phrase(order).text, standing_state_phrase(order, today).text);
}

/* Another copy of the wallet may have paid. What stays unseen here, its token still stops. */
static struct balance catch_up(struct call *call)
{
    struct error trouble;
    return history_sync(call->wallet, NULL, call->patience, &trouble);
}

static bool run_list(struct call *call, struct error *error)
{
    SCOPED(standing_list) list = {0};
    catch_up(call);
    standing_read(&list, call->wallet);
    struct day today = calendar_today(call->wallet);
    json_open_array(&call->out, "orders");
    for (size_t i = 0; i < list.count; i++) {
        json_open_object(&call->out, NULL);
        show_order(call, &list.items[i], today);
        json_close_object(&call->out);
    }
    json_close_array(&call->out);
    if (list.count == 0)
        say(call, "%s", _("No standing orders yet. Make one with \"krog standing add\"."));
    return db_check(call->wallet->db, error);
}

static bool run_add(struct call *call, struct error *error)
{
    const char *const *arguments = call->line.arguments;
    struct standing_terms terms = {arguments[0], call_option(call, "every"),
                                   call_option(call, "from"), call_option(call, "to")};
    struct order payment = {0};
    struct standing_order order;
    if (!keyring_can_sign(call->wallet, error) ||
        !pay_read_order(call, arguments[1], arguments[2], &payment, error))
        return false;
    const struct office *office = order_office(&payment, call->wallet, call->patience, error);
    if (!office || !standing_add(call->wallet, &terms, &payment, &office->currency, error) ||
        !standing_find(&order, call->wallet, terms.name, error))
        return false;
    show_order(call, &order, calendar_today(call->wallet));
    say(call, "%s", _("Nothing is paid until you run \"krog due\", or open the wallet."));
    return true;
}

static bool run_remove(struct call *call, struct error *error)
{
    struct standing_order order;
    if (!standing_find(&order, call->wallet, call->line.arguments[0], error) ||
        !standing_remove(call->wallet, &order, error))
        return false;
    json_put_text(&call->out, "name", order.name);
    say(call, "%s", _("The standing order is removed."));
    return true;
}

static bool run_skip(struct call *call, struct error *error)
{
    struct standing_order order;
    catch_up(call);
    if (!standing_find(&order, call->wallet, call->line.arguments[0], error))
        return false;
    struct day_text skipped = day_text(standing_day(&order));
    if (!standing_skip(call->wallet, &order, error))
        return false;
    json_put_text(&call->out, "skipped", skipped.text);
    say(call, _("The payment of %s is left out."), skipped.text);
    show_order(call, &order, calendar_today(call->wallet));
    return true;
}

/* A clock that is ahead must not make next year's rent due. */
static bool learn_today(struct call *call, struct day *today, struct error *error)
{
    struct balance balance = catch_up(call);
    SCOPED(calendar) calendar = {0};
    struct dating dating = {0};
    if (!balance_is_present(&balance))
        return fail_as(error, &balance.why);
    if (!calendar_load(&calendar, call->wallet, error) ||
        !dating_learn(&dating, call->wallet->own_reader, &call->wallet->key, call->patience, error))
        return false;
    *today = calendar_day(&calendar, max_int64(dating_now(dating), balance.at));
    return true;
}

static enum outcome pay_turn(struct call *call, const struct standing_order *order)
{
    struct order payment = standing_payment(order);
    struct error error = {0};
    json_open_object(&call->out, NULL);
    json_put_text(&call->out, "order", order->name);
    json_put_text(&call->out, "day", day_text(standing_day(order)).text);
    say(call, "%s", payment.memo);
    if (!pay_order(call, &payment, &error)) {
        json_put_error(&call->out, &error);
        remark("krog: %s", error.message);
        call->outcome = call->may_have_note ? payment_doubt(error.code) : error_outcome(error.code);
    }
    json_close_object(&call->out);
    return call->outcome;
}

/* An order that isn't paid keeps its later turns waiting, but not the other orders. */
static bool run_due(struct call *call, struct error *error)
{
    SCOPED(standing_list) list = {0};
    struct day today;
    if (!keyring_can_sign(call->wallet, error) || !learn_today(call, &today, error))
        return false;
    standing_read(&list, call->wallet);
    if (!db_check(call->wallet->db, error))
        return false;
    enum outcome worst = OUTCOME_DONE;
    bool was_due = false;
    json_open_array(&call->out, "payments");
    for (size_t i = 0; i < list.count; i++) {
        struct standing_order *order = &list.items[i];
        enum outcome outcome = OUTCOME_DONE;
        while (outcome == OUTCOME_DONE && standing_is_due(order, today) &&
               !cancel_is_raised(call->patience.cancel)) {
            was_due = true;
            outcome = pay_turn(call, order);
            standing_advance(order, call->wallet);
        }
        worst = outcome > worst ? outcome : worst;
    }
    json_close_array(&call->out);
    if (!was_due)
        say(call, "%s", _("Nothing is due."));
    call->outcome = worst;
    return true;
}

static const struct command commands[] = {
    {
        .syntax.name = "standing",
        .syntax.help = N_("list your standing orders"),
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_list,
    },
    {
        .syntax.name = "standing add",
        .syntax.arguments = "NAME TO AMOUNT",
        .syntax.help = N_("keep an order to pay, such as the rent"),
        .syntax.least = 3,
        .syntax.most = 3,
        .syntax.options =
            {
                {"every", "PERIOD", N_("week, or month (the default)")},
                {"from", "DAY", N_("the first payment's day, if not today")},
                {"to", "DAY", N_("pay none after this day")},
                MAX_OPTION,
            },
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_add,
    },
    {
        .syntax.name = "standing skip",
        .syntax.arguments = "NAME",
        .syntax.help = N_("leave its next payment out"),
        .syntax.least = 1,
        .syntax.most = 1,
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_skip,
    },
    {
        .syntax.name = "standing remove",
        .syntax.arguments = "NAME",
        .syntax.help = N_("end a standing order"),
        .syntax.least = 1,
        .syntax.most = 1,
        .needs = NEEDS_MEMBER,
        .run = run_remove,
    },
    {
        .syntax.name = "due",
        .syntax.help = N_("pay the standing orders that are due"),
        .syntax.options = {YES_OPTION},
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_due,
    },
};

const struct command_group standing_commands = {N_("Standing orders"), commands,
                                                ARRAY_LEN(commands)};
