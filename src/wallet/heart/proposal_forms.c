/* What can be proposed. */
#include "wallet/heart/forms.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "keys/signer.h"
#include "wallet/heart/applicants.h"
#include "wallet/heart/labels.h"
#include "wallet/heart/lookup.h"
#include "wallet/people/people.h"

static bool read_member(const struct form_input *input, struct error *error)
{
    struct intent *intent = input->intent;
    struct line line;
    if (!form_member(&intent->act.member, &line, input, input->values[0], error))
        return false;
    summary_add(&intent->review, TONE_FACT, _("Their account"), _("balance %s, limit %s"),
                form_money(input->wallet, line.balance).text,
                form_money(input->wallet, line.limit).text);
    return true;
}

static bool read_limit(const struct form_input *input, struct error *error)
{
    return form_amount(&input->intent->act.amount, input, 1, AMOUNT_OR_ZERO, error) &&
           read_member(input, error);
}

static struct phrase phrase_limit(struct wallet *wallet, const struct act *act)
{
    return phrase_format(_("Let %s owe up to %s"), member_label(wallet, &act->member).text,
                         form_money(wallet, act->amount).text);
}

static struct phrase phrase_close(struct wallet *wallet, const struct act *act)
{
    return phrase_format(_("Close the account of %s, and move its balance to the reserve"),
                         member_label(wallet, &act->member).text);
}

static bool read_rekey(const struct form_input *input, struct error *error)
{
    struct act *act = &input->intent->act;
    struct key key;
    OWNED(event) *request = NULL;
    if (!read_member(input, error) ||
        !applicant_from_typed(&key, &request, input->wallet, input->heart, input->values[1],
                              input->patience, error))
        return false;
    struct key old = act->member;
    if (!request || !act_rekey(act, request) || !key_equal(&act->member, &old))
        return failf(error, ERROR_NOT_FOUND,
                     _("The new key hasn't asked to replace that one. Its owner must first run "
                       "\"krog join --replacing %s\"."),
                     key_hex(&old).text);
    return true;
}

static struct phrase phrase_rekey(struct wallet *wallet, const struct act *act)
{
    return phrase_format(_("Move the account of %s to the new key %s"),
                         member_label(wallet, &act->member).text, key_fingerprint(&act->key).text);
}

static bool read_fee(const struct form_input *input, struct error *error)
{
    struct amount *fee = &input->intent->act.amount;
    struct amount most = heart_fee_left(&input->heart->state, input->heart->at);
    if (!form_amount(fee, input, 0, AMOUNT_POSITIVE, error))
        return false;
    summary_add(&input->intent->review, TONE_FACT, _("At most"), "%s",
                form_money(input->wallet, most).text);
    return true;
}

static struct phrase phrase_fee(struct wallet *wallet, const struct act *act)
{
    return phrase_format(_("Collect a fee of %s from each member, for the reserve"),
                         form_money(wallet, act->amount).text);
}

static bool read_partner(const struct form_input *input, struct error *error)
{
    struct act *act = &input->intent->act;
    struct link link;
    if (!form_amount(&act->amount, input, 1, AMOUNT_OR_ZERO, error) ||
        !link_parse(&link, input->values[0], input->wallet->allow_local, error))
        return false;
    struct reader *reader = wallet_reader_for(input->wallet, &link, error);
    if (!reader || !reader_discover(reader, input->patience, error))
        return false;
    act->link = link_of_office(reader_office(reader), ACT_HINTS_MAX);
    return true;
}

/* A circle chooses its own name, so its id stands beside it. */
static struct phrase partner_label(struct wallet *wallet, const struct act *act)
{
    struct phrase name = circle_label(wallet, &act->link.pin.id);
    return phrase_format("%s (%s)", name.text, scope_hex(&act->link.pin.id).text);
}

static struct phrase phrase_partner(struct wallet *wallet, const struct act *act)
{
    return phrase_format(_("Trade with the circle %s, up to %s either way"),
                         partner_label(wallet, act).text, form_money(wallet, act->amount).text);
}

static bool read_former_partner(const struct form_input *input, struct error *error)
{
    struct digest *id = &input->intent->act.link.pin.id;
    struct link link;
    if (digest_from_hex(id, input->values[0]))
        return true;
    if (!link_parse(&link, input->values[0], input->wallet->allow_local, error))
        return false;
    *id = link.pin.id;
    return true;
}

static struct phrase phrase_former_partner(struct wallet *wallet, const struct act *act)
{
    return phrase_format(_("Stop trading with the circle %s"), partner_label(wallet, act).text);
}

static bool read_url(const struct form_input *input, const char *typed, struct error *error)
{
    struct act *act = &input->intent->act;
    return url_parse(&act->url, typed, act->type == ACT_API ? URL_API : URL_RELAY, error) &&
           (act->type == ACT_RELAY_REMOVE ||
            url_is_allowed(&act->url, input->wallet->allow_local, error));
}

static bool read_address(const struct form_input *input, struct error *error)
{
    return read_url(input, input->values[0], error);
}

static bool read_relay(const struct form_input *input, struct error *error)
{
    struct act *act = &input->intent->act;
    const char *typed = input->values[0];
    const char *mark = strrchr(typed, '=');
    AUTO_FREE char *operator_name = text_safe(mark ? mark + 1 : "");
    if (!mark || !*operator_name || strlen(operator_name) >= sizeof act->relay_operator)
        return failf(error, ERROR_USAGE,
                     _("Say who runs the relay, in at most %d bytes, as in "
                       "wss://relay.example.org=Library."),
                     ACT_OPERATOR_SIZE - 1);
    text_copy(act->relay_operator, sizeof act->relay_operator, operator_name);
    AUTO_FREE char *url = xstrndup(typed, (size_t)(mark - typed));
    return read_url(input, url, error);
}

static struct phrase phrase_address(struct wallet *wallet, const struct act *act)
{
    (void)wallet;
    AUTO_FREE char *operator_name = text_safe(act->relay_operator);
    if (act->type == ACT_RELAY_ADD)
        return phrase_format(_("Add the relay %s, run by %s"), act->url.text, operator_name);
    return phrase_format(act->type == ACT_API ? _("Move the node's address to %s")
                                              : _("Drop the relay %s"),
                         act->url.text);
}

static bool read_stewards(const struct form_input *input, struct error *error)
{
    struct stewards *stewards = &input->intent->act.stewards;
    int64_t required;
    if (!text_to_int(input->values[1], STEWARDS_MAX, &required))
        return refusal_check(REFUSAL_NO_MAJORITY, error);
    stewards->required = (size_t)required;
    AUTO_FREE char *list = xstrdup(input->values[0]);
    char *rest = list;
    for (const char *typed = strsep(&rest, ","); typed; typed = strsep(&rest, ",")) {
        struct key key;
        if (!form_member(&key, &(struct line){0}, input, typed, error))
            return false;
        if (stewards_have(stewards, &key) || stewards->count == STEWARDS_MAX)
            return failf(error, ERROR_USAGE, _("Name at most %d stewards, each of them once."),
                         STEWARDS_MAX);
        stewards->keys[stewards->count++] = key;
    }
    return stewards_can_decide(stewards) || refusal_check(REFUSAL_NO_MAJORITY, error);
}

static struct phrase phrase_stewards(struct wallet *wallet, const struct act *act)
{
    (void)wallet;
    return phrase_format(_("Choose the stewards anew, with %zu of %zu to decide"),
                         act->stewards.required, act->stewards.count);
}

/* Money, or a number with the span that it makes. */
static struct phrase param_phrase(struct wallet *wallet, enum param param, int64_t value)
{
    if (param_rule(param)->is_amount)
        return form_money(wallet, (struct amount){value});
    if (param == PARAM_OPEN || value < 2 * (int64_t)SECONDS_PER_MINUTE)
        return phrase_format("%lld", (long long)value);
    return phrase_format("%lld (%s)", (long long)value, phrase_span(value).text);
}

static bool read_parameter(const struct form_input *input, struct error *error)
{
    struct act *act = &input->intent->act;
    if (!param_from_name(&act->param, input->values[0])) {
        SCOPED(buf) names = {0};
        for (enum param param = 0; param < PARAM_COUNT; param++)
            buf_addf(&names, "%s%s", param > 0 ? ", " : "", param_rule(param)->name);
        return failf(error, ERROR_USAGE, _("There is no such parameter. Choose from: %s."),
                     names.data);
    }
    const struct param_rule *rule = param_rule(act->param);
    struct amount amount = {0};
    if (rule->is_amount && !form_amount(&amount, input, 1, AMOUNT_OR_ZERO, error))
        return false;
    act->value = amount.minor;
    if (!rule->is_amount && (!text_to_int(input->values[1], rule->most, &act->value) ||
                             !param_allows(act->param, act->value)))
        return failf(error, ERROR_USAGE, _("%s is a whole number from %lld to %lld."), rule->name,
                     (long long)rule->least, (long long)rule->most);
    int64_t present = params_get(&input->heart->state.office->params, act->param);
    summary_add(&input->intent->review, TONE_FACT, _("Now"), "%s",
                param_phrase(input->wallet, act->param, present).text);
    return true;
}

static const char *param_meaning(enum param param)
{
    static const char *const meanings[PARAM_COUNT] = {
        [PARAM_ACT_TTL] = N_("how long an act stays valid"),
        [PARAM_CHANGE_NOTICE] = N_("the notice before a change"),
        [PARAM_MEMBER_LIMIT] = N_("a newcomer's limit"),
        [PARAM_NOTE_TTL] = N_("how long a note may stay valid"),
        [PARAM_OPEN] = N_("whether anyone may join unasked"),
        [PARAM_QUOTE_TTL] = N_("how long an exchange rate holds"),
        [PARAM_STEWARD_BUDGET] = N_("what one steward may grant in 30 days"),
        [PARAM_VOTE_TTL] = N_("how long a vote may take"),
        [PARAM_XCHECK] = N_("when a silent circle is checked"),
    };
    return _(meanings[param]);
}

struct phrase param_line(struct wallet *wallet, const struct params *params, enum param param)
{
    return phrase_format("%-16s %-18s %s", param_rule(param)->name,
                         param_phrase(wallet, param, params_get(params, param)).text,
                         param_meaning(param));
}

static struct phrase phrase_parameter(struct wallet *wallet, const struct act *act)
{
    return phrase_format(_("Set %s (%s) to %s"), param_rule(act->param)->name,
                         param_meaning(act->param),
                         param_phrase(wallet, act->param, act->value).text);
}

/* The new key has signed the act's date, so the three come together. */
static bool read_circle_key(const struct form_input *input, struct error *error)
{
    struct act *act = &input->intent->act;
    AUTO_FREE char *text = text_trimmed(input->values[0]);
    char *rest = text;
    if (key_from_hex(&act->key, strsep(&rest, ":")) &&
        text_to_int(strsep(&rest, ":"), JSON_INT_MAX, &act->created_at) &&
        signature_from_hex(&act->proof, rest)) {
        struct digest message = act_pop_message(&act->circle, &act->key, act->created_at);
        if (signature_holds(&act->proof, &act->key, &message))
            return true;
    }
    return failf(error, ERROR_BAD_KEY,
                 _("That isn't a new key with its proof for this circle. Copy the whole of what "
                   "krog-node printed."));
}

static struct phrase phrase_circle_key(struct wallet *wallet, const struct act *act)
{
    (void)wallet;
    return phrase_format(_("Change the circle's own key to %s"), key_fingerprint(&act->key).text);
}

static bool read_project(const struct form_input *input, struct error *error)
{
    struct intent *intent = input->intent;
    OWNED(event) *event = title_to_event(&intent->act.circle, &intent->act.id, &intent->act.author,
                                         input->values[0], 1, error);
    if (!event || !text_keeps_secrets(input->values[0], &input->wallet->key, error) ||
        !form_amount(&intent->act.amount, input, 1, AMOUNT_POSITIVE, error))
        return false;
    text_copy(intent->text, sizeof intent->text, tags_text(event_tags(event), "title"));
    struct balance reserve =
        balance_prove_account(input->wallet->own_reader, ACCOUNT_RESERVE, input->patience);
    if (balance_is_present(&reserve) && reserve.line.balance.minor < intent->act.amount.minor)
        summary_add(&intent->review, TONE_WARNING, NULL,
                    _("The reserve holds %s. Unless it has enough when this passes, it fails."),
                    form_money(input->wallet, reserve.line.balance).text);
    return true;
}

static struct phrase phrase_project(struct wallet *wallet, const struct act *act)
{
    struct phrase title = project_title(wallet, &act->id);
    struct phrase money = form_money(wallet, act->amount);
    struct phrase lead = member_label(wallet, &act->author);
    /* The title is anyone's text, so it comes after all that the act itself says. */
    return *title.text ? phrase_format(_("Grant %s to a project of %s: “%s”"), money.text,
                                       lead.text, title.text)
                       : phrase_format(_("Grant %s to a project of %s"), money.text, lead.text);
}

static struct phrase phrase_project_end(struct wallet *wallet, const struct act *act)
{
    return phrase_format(_("End the project %s, and return the rest to the reserve"),
                         project_label(wallet, &act->subject).text);
}

#define MEMBER_FIELD                                                       \
    {                                                                      \
        .label = N_("Member"), .hint = N_("a name, or a key or its start") \
    }

const struct form proposal_forms[] = {
    {ACT_LIMIT,
     "heart propose limit",
     "KEY AMOUNT",
     N_("Change what a member may owe"),
     {MEMBER_FIELD, {.label = N_("Limit")}},
     read_limit,
     phrase_limit},
    {ACT_REKEY,
     "heart propose rekey",
     "OLD NEW",
     N_("Replace a member's lost key"),
     {MEMBER_FIELD, {.label = N_("New key"), .hint = N_("their waiting code, or the key")}},
     read_rekey,
     phrase_rekey},
    {ACT_CLOSE,
     "heart propose close",
     "KEY",
     N_("Close an account, and take over its balance"),
     {MEMBER_FIELD},
     read_member,
     phrase_close},
    {ACT_FEE,
     "heart propose fee",
     "AMOUNT",
     N_("Collect a fee from each member"),
     {{.label = N_("Amount")}},
     read_fee,
     phrase_fee},
    {ACT_PROJECT,
     "project propose",
     "TITLE AMOUNT",
     N_("Ask the reserve to fund a project"),
     {{.label = N_("Title"), .joiner = " "}, {.label = N_("Amount")}},
     read_project,
     phrase_project},
    {ACT_PROJECT_END,
     "heart propose project-end",
     "ID",
     N_("End a project"),
     {{.label = N_("Project"), .hint = N_("the start of its id")}},
     form_subject,
     phrase_project_end},
    {ACT_PARTNER,
     "heart propose partner",
     "LINK AMOUNT",
     N_("Trade with another circle"),
     {{.label = N_("Its link")}, {.label = N_("Limit")}},
     read_partner,
     phrase_partner},
    {ACT_PARTNER_REMOVE,
     "heart propose partner remove",
     "LINK",
     N_("Stop trading with a circle"),
     {{.label = N_("Its link")}},
     read_former_partner,
     phrase_former_partner},
    {ACT_STEWARDS,
     "heart propose stewards",
     "KEY… --required K",
     N_("Choose the stewards anew"),
     {{.label = N_("Stewards"), .joiner = ",", .hint = N_("all of them, with commas between")},
      {.label = N_("Votes to decide"), .option = "required"}},
     read_stewards,
     phrase_stewards},
    {ACT_SET,
     "heart propose set",
     "NAME VALUE",
     N_("Change a parameter"),
     {{.label = N_("Parameter"), .hint = N_("such as member_limit")}, {.label = N_("Value")}},
     read_parameter,
     phrase_parameter},
    {ACT_RELAY_ADD,
     "heart propose relay add",
     "URL=OPERATOR",
     N_("Add a relay"),
     {{.label = N_("Relay"), .joiner = " ", .hint = N_("wss://relay.example.org=who runs it")}},
     read_relay,
     phrase_address},
    {ACT_RELAY_REMOVE,
     "heart propose relay remove",
     "URL",
     N_("Drop a relay"),
     {{.label = N_("Relay")}},
     read_address,
     phrase_address},
    {ACT_API,
     "heart propose api",
     "URL",
     N_("Move the node's address"),
     {{.label = N_("Address")}},
     read_address,
     phrase_address},
    {ACT_CIRCLE_KEY,
     "heart propose circle-key",
     "KEY",
     N_("Change the circle's own key"),
     {{.label = N_("New key"), .hint = N_("with its proof, as krog-node printed it")}},
     read_circle_key,
     phrase_circle_key},
    {ACT_WITNESSES,
     "heart propose witnesses",
     "KEY…",
     N_("Choose the witnesses anew"),
     {{.label = N_("Witnesses"),
       .joiner = ",",
       .hint = N_("all of them, the proposer first, with commas")}},
     read_witnesses,
     phrase_witness_change},
    {ACT_RECOVERY,
     "heart propose recovery",
     "[NEW_KEY]",
     N_("Go on without a block that never came"),
     {{.label = N_("New witness"),
       .hint = N_("in the lost one's place, or none"),
       .is_optional = true}},
     read_recovery,
     phrase_recovery},
    {0},
};
