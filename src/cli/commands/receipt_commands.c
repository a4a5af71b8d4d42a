#include "base/i18n.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/commands/batch_output.h"
#include "cli/commands/statement.h"
#include "cli/io/carry_input.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "wallet/history/lookup.h"
#include "wallet/history/pages.h"
#include "wallet/history/receipts.h"
#include "wallet/home/homes.h"
#include "wallet/people/members.h"

static bool run_receipt(struct call *call, struct error *error)
{
    struct digest note;
    SCOPED(buf) file = {0};
    SCOPED(buf) page = {0};
    if (!lookup_note(call->wallet, call->line.arguments[0], call->patience, &note, error) ||
        !receipt_issue(&file, call->wallet, &note, call->patience, error))
        return false;
    if (!call_flag(call, "output"))
        return output_write(call, file.data, file.length, error);
    if (call->net &&
        members_update(call->wallet, 0, patience_within(call->patience, STEP_MS), NULL))
        members_check_own(call->wallet, call->patience);
    json_put_digest(&call->out, "note", &note);
    return page_of_receipt(&page, call->wallet, &file, error) && output_save(call, &page, error);
}

static void show_receipt(struct call *call, const struct checked_receipt *checked)
{
    const struct receipt_facts *facts = &checked->facts;
    const struct receipt_side *side = receipt_pinned_side(facts);
    const struct office *paid = facts->paid.office;
    const struct office *arrived = facts->note.crosses ? facts->arrived.office : paid;
    struct buf *out = &call->out;
    json_put_bool(out, "valid", true);
    json_put_digest(out, "note", &facts->note.id);
    json_put_amount(out, "amount", facts->note.amount);
    json_put_amount(out, "to_amount", facts->note.to_amount);
    json_put_text(out, "currency", paid ? paid->currency.code : NULL);
    json_put_text(out, "to_currency", arrived->currency.code);
    json_put_key(out, "from", &facts->note.payer);
    json_put_key(out, "to", &facts->note.receiver);
    json_put_optional(out, "ref", facts->note.ref.text);
    json_put_height(out, "height", side->head.height);
    json_put_height(out, "to_height", facts->arrived.head.height);
    json_put_int(out, "at", side->at);
    json_put_bool(out, "office_confirmed", checked->is_office_confirmed);
    json_put_count(out, "public", checked->copies.count, checked->copies.final);
    SCOPED(summary) summary = {0};
    summary_of_receipt(&summary, checked);
    say_summary(call, &summary);
}

static bool show_if_invalid(struct call *call, const struct error *error)
{
    if (error->code != ERROR_BAD_EVIDENCE && error->code != ERROR_WRONG_CIRCLE &&
        error->code != ERROR_BAD_FILE)
        return false;
    json_put_bool(&call->out, "valid", false);
    json_put_bool(&call->out, "office_confirmed", false);
    json_put_error(&call->out, error);
    say(call, "%s", error->message);
    call->outcome = error_outcome(error->code);
    return true;
}

/* Only --online makes a net, and with a link, a home that can't be opened is done without. */
static bool open_home(struct call *call, struct error *error)
{
    if (call_flag(call, "online") && !call_open_net(call, error))
        return false;
    return call_open_home(call, HOME_OPEN, error) || call_option(call, "link");
}

static bool choose_pin(const struct call *call, struct pin *pin, struct error *error)
{
    const char *text = call_option(call, "link");
    const struct wallet *wallet = call->wallet;
    bool has_circle = wallet && wallet->has_circle;
    struct link link;
    /* Its hints are never connected to, so they may be local. */
    if (text && !link_parse(&link, text, true, error))
        return false;
    if (!text && !has_circle)
        return failf(error, ERROR_USAGE,
                     _("A receipt is checked against a circle that you trust. Give its link with "
                       "--link."));
    *pin = text ? link.pin : wallet->link.pin;
    if (call->net && !(has_circle && pin_equal(pin, &wallet->link.pin)))
        return failf(error, ERROR_USAGE,
                     _("--online asks the relays of a home's own circle. Make it one with \"krog "
                       "add\"."));
    return true;
}

static bool run_verify(struct call *call, struct error *error)
{
    struct pin pin;
    SCOPED(buf) file = {0};
    SCOPED(checked_receipt) checked = {0};
    if (!open_home(call, error) || !choose_pin(call, &pin, error))
        return false;
    if (!carry_input_read(call, call->line.arguments[0], &file, error) ||
        !receipt_check(&checked, &file, &pin, call->wallet, call->patience, error))
        return show_if_invalid(call, error);
    show_receipt(call, &checked);
    return true;
}

static const struct command commands[] = {
    {
        .syntax.name = "receipt",
        .syntax.arguments = "NOTE",
        .syntax.help = N_("print the proof of a payment, made or received"),
        .syntax.least = 1,
        .syntax.most = 1,
        .syntax.options = {{"output", "FILE", N_("write it as a page to print, with the proof")}},
        .needs = NEEDS_MEMBER,
        .uses_network = true,
        .run = run_receipt,
    },
    {
        .syntax.name = "verify",
        .syntax.arguments = "FILE",
        .syntax.help = N_("check a receipt, without a network"),
        .syntax.least = 1,
        .syntax.most = 1,
        .syntax.options =
            {
                {"link", "LINK", N_("the circle to check it against, if not the home's")},
                {"online", NULL, N_("also ask the relays for witnesses and copies")},
            },
        .needs = NEEDS_NOTHING,
        .run = run_verify,
    },
};

const struct command_group receipt_commands = {N_("Receipts"), commands, ARRAY_LEN(commands)};
