#include "cli/commands/act_commands.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/commands/batch_output.h"
#include "cli/commands/pay.h"
#include "cli/io/json_values.h"
#include "cli/io/output.h"
#include "cli/io/prompt.h"
#include "keys/signer.h"
#include "wallet/airgap/prepare.h"
#include "wallet/heart/intent.h"
#include "wallet/heart/invitations.h"
#include "wallet/heart/phrases.h"
#include "wallet/home/circle.h"
#include "wallet/home/keyring.h"

static const char preparing[] = "prepare ";

/* A form, with what the command line gives for its fields. */
struct filled_form {
    const struct form *form;
    const char *values[FORM_FIELDS_MAX];
    struct buf joined;
};

static void filled_form_clear(struct filled_form *filled)
{
    buf_clear(&filled->joined);
}

/* How many of the arguments go on from `name` to the form's command, or -1 if they don't. */
static int match_form(const struct form *form, const char *name, const struct command_line *line)
{
    SCOPED(buf) words = {0};
    buf_add_text(&words, name);
    for (size_t count = 0; count <= line->argument_count; count++) {
        if (text_equal(words.data, form->command))
            return (int)count;
        if (count < line->argument_count)
            buf_addf(&words, " %s", line->arguments[count]);
    }
    return -1;
}

static bool fail_with_usage(const struct call *call, const char *name, struct error *error)
{
    SCOPED(buf) kinds = {0};
    for (size_t i = 0; form_at(i); i++) {
        const struct form *form = form_at(i);
        if (!text_starts_with(form->command, name))
            continue;
        const char *kind = form->command + strlen(name) + 1;
        buf_addf(&kinds, "%s%s", kinds.length > 0 ? ", " : "", kind);
        if (!call->json)
            remark("  %s %s: %s", kind, form->arguments, _(form->purpose));
    }
    return failf(error, ERROR_USAGE, _("Say which of these: %s."), buf_text(&kinds));
}

static bool take_arguments(struct filled_form *filled, const struct call *call, size_t next)
{
    const struct form_field *fields = filled->form->fields;
    size_t end = call->line.argument_count;
    for (size_t i = 0; i < FORM_FIELDS_MAX && fields[i].label; i++) {
        if (fields[i].option) {
            filled->values[i] = call_option(call, fields[i].option);
        } else if (fields[i].joiner) {
            size_t kept = 0;
            for (size_t j = i + 1; j < FORM_FIELDS_MAX; j++)
                kept += fields[j].label && !fields[j].option;
            for (const char *joiner = ""; next + kept < end; joiner = fields[i].joiner)
                buf_addf(&filled->joined, "%s%s", joiner, call->line.arguments[next++]);
            filled->values[i] = filled->joined.data;
        } else if (next < end) {
            filled->values[i] = call->line.arguments[next++];
        }
        if (!filled->values[i] && !fields[i].is_optional)
            return false;
    }
    return next == end;
}

/* A command takes the options of all its forms, and one that would be ignored is a mistake. */
static bool takes_options(const struct form *form, const struct call *call)
{
    for (size_t i = 0; form_at(i); i++) {
        for (size_t j = 0; j < FORM_FIELDS_MAX; j++) {
            const char *option = form_at(i)->fields[j].option;
            bool is_own = false;
            for (size_t k = 0; k < FORM_FIELDS_MAX; k++)
                is_own |= text_equal(form->fields[k].option, option);
            if (option && !is_own && call_flag(call, option))
                return false;
        }
    }
    return true;
}

static bool read_intent(struct intent *intent, struct event_list *earlier, struct call *call,
                        const char *name, struct error *error)
{
    SCOPED(filled_form) filled = {0};
    int taken = -1;
    for (size_t i = 0; form_at(i); i++) {
        int count = match_form(form_at(i), name, &call->line);
        if (count > taken) {
            taken = count;
            filled.form = form_at(i);
        }
    }
    if (!filled.form)
        return fail_with_usage(call, name, error);
    if (!take_arguments(&filled, call, (size_t)taken) || !takes_options(filled.form, call))
        return failf(error, ERROR_USAGE, _("Type it as: krog %s %s"), filled.form->command,
                     filled.form->arguments);
    intent->again = call_flag(call, "again");
    return intent_read(intent, earlier, call->wallet, filled.form, filled.values, call->patience,
                       error);
}

static bool send_and_show(struct call *call, const struct event_list *events, struct error *error)
{
    call->may_have_note = true;
    call_renew_patience(call);
    struct act_result result;
    if (!act_send(&result, call->wallet, events, call->patience, error))
        return false;
    show_act_result(call, &result);
    return true;
}

static void show_review(const struct call *call, const struct summary *review)
{
    if (!call->json || !call_flag(call, "yes")) {
        remark_summary(review, NULL);
        return;
    }
    for (size_t i = 0; i < review->count; i++)
        if (review->lines[i].tone == TONE_WARNING)
            remark(_("Warning: %s"), review->lines[i].text);
}

static void remark_earlier(const struct call *call)
{
    if (!call->json)
        remark("%s", _("This was signed before, so nothing new is. What came of it:"));
}

bool run_act(struct call *call, struct error *error)
{
    SCOPED(intent) intent = {0};
    SCOPED(event_list) events = {0};
    if (!keyring_can_sign(call->wallet, error) ||
        !read_intent(&intent, &events, call, call->command->syntax.name, error))
        return false;
    if (events.count > 0) {
        remark_earlier(call);
        return send_and_show(call, &events, error);
    }
    if (!prompt_can_confirm(call, error))
        return false;
    show_review(call, &intent.review);
    OWNED(signer) *signer =
        prompt_confirm(call, _("Sign this?"), error) ? prompt_signer(call, error) : NULL;
    return signer && pay_may_sign(call, error) &&
           intent_sign(&events, &intent, call->wallet, signer, error) &&
           send_and_show(call, &events, error);
}

bool run_prepare_act(struct call *call, struct error *error)
{
    SCOPED(intent) intent = {0};
    SCOPED(event_list) earlier = {0};
    SCOPED(carried) carried = {0};
    if (!read_intent(&intent, &earlier, call, call->command->syntax.name + strlen(preparing),
                     error))
        return false;
    if (earlier.count > 0)
        return failf(error, ERROR_REPEAT,
                     _("This was signed before. Send that file again to see what came of it."));
    if (!prepare_act(&carried, &intent, call->wallet, error))
        return false;
    SCOPED(buf) file = {0};
    carried_write(&file, &carried);
    summary_add_code(&intent.review, &carried);
    remark_summary(&intent.review, NULL);
    remark("%s", _("Carry the file to the signing box, and run \"krog sign FILE\" there."));
    return output_write(call, file.data, file.length, error);
}

void json_put_proposal(struct buf *out, struct wallet *wallet,
                       const struct heart_proposal *proposal)
{
    const struct act *act = &proposal->act;
    json_put_digest(out, "id", &act->id);
    json_put_text(out, "type", act_type_name(act->type));
    json_put_text(out, "status", proposal_status_name(proposal->status));
    json_put_int(out, "for", (int64_t)proposal_votes(proposal, true));
    json_put_int(out, "against", (int64_t)proposal_votes(proposal, false));
    json_put_height(out, "due", proposal->due);
    json_put_bool(out, "booked", proposal->height > 0);
    json_put_int(out, "expires", proposal->expires);
    json_put_text(out, "why", proposal->why ? refusal_name(proposal->why) : NULL);
    json_put_key(out, "author", &act->author);
    json_put_key(out, "key", key_equal(&act->member, &(struct key){0}) ? NULL : &act->member);
    json_put_amount_if(out, "amount", act->amount, act->amount.minor > 0 || act->type == ACT_LIMIT);
    json_put_text(out, "text", act_phrase(wallet, act).text);
}

static void put_own_members(struct call *call, const struct act_result *result)
{
    const struct act *act = &result->act;
    struct buf *out = &call->out;
    if (act->type == ACT_ADMIT || act->type == ACT_PROJECT_PAY)
        json_put_key(out, "key", &act->member);
    if (act->type == ACT_ADMIT || act->type == ACT_INVITE)
        json_put_amount(out, "limit", act->amount);
    if (act->type == ACT_PROJECT_PAY || act->type == ACT_LEAVE)
        json_put_amount(out, "amount", act->amount);
    if (act->type == ACT_PROJECT_PAY || act->type == ACT_PROJECT_CLOSE)
        json_put_digest(out, "project", &act->subject);
    if (act->type == ACT_INVITE || act->type == ACT_WITHDRAW)
        json_put_key(out, "invite", &act->invite);
    if (act->type == ACT_LEAVE && result->status == ACT_BOOKED) {
        struct link circle = circle_link(call->wallet);
        AUTO_FREE char *link = link_text(&circle);
        json_put_text(out, "reference", link);
    }
    if (act->type == ACT_INVITE && result->status == ACT_BOOKED) {
        AUTO_FREE char *link = invitation_link(call->wallet, &act->invite);
        json_put_text(out, "link", link);
        if (link)
            say(call, "%s", link);
    }
}

void show_act_result(struct call *call, const struct act_result *result)
{
    SCOPED(summary) summary = {0};
    summary_of_result(&summary, call->wallet, result);
    say_summary(call, &summary);
    struct heart_proposal proposal;
    if (act_proposal(&proposal, call->wallet, result)) {
        json_put_proposal(&call->out, call->wallet, &proposal);
    } else {
        json_put_text(&call->out, "status", act_status_name(result));
        put_own_members(call, result);
    }
    json_put_digest(&call->out, "act", &result->act.id);
    json_put_height(&call->out, "height", result->height);
    if (act_outcome(result) != OUTCOME_DONE)
        json_put_error(&call->out, &result->why);
    call->outcome = act_outcome(result);
}
