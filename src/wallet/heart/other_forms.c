/* The acts that take effect by one signature. */
#include "wallet/heart/forms.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "keys/derived.h"
#include "wallet/heart/applicants.h"
#include "wallet/heart/invitations.h"
#include "wallet/heart/labels.h"
#include "wallet/heart/lookup.h"
#include "wallet/pay/order.h"

#include <sodium.h>

enum {
    INVITATION_DAYS = 30
};

static bool read_vote(const struct form_input *input, struct error *error)
{
    input->intent->act.is_for = text_equal(input->values[1], "for");
    if (!input->intent->act.is_for && !text_equal(input->values[1], "against"))
        return failf(error, ERROR_USAGE, _("A vote is \"for\" or \"against\"."));
    return form_subject(input, error);
}

static struct phrase phrase_vote(struct wallet *wallet, const struct act *act)
{
    (void)wallet;
    return phrase_of(act->is_for ? _("Vote for this proposal") : _("Vote against this proposal"));
}

static struct phrase phrase_objection(struct wallet *wallet, const struct act *act)
{
    (void)wallet;
    (void)act;
    return phrase_of(_("Stop the replacing of your key"));
}

/* The second field, or else a newcomer's usual limit. */
static bool read_grant(const struct form_input *input, struct error *error)
{
    const struct state *state = &input->heart->state;
    struct act *act = &input->intent->act;
    act->amount = state->office->params.member_limit;
    struct amount left = heart_budget_left(state, &act->author, input->heart->at);
    summary_add(&input->intent->review, TONE_FACT, _("Your budget"), _("%s left of these 30 days"),
                form_money(input->wallet, left).text);
    return !input->values[1] || form_amount(&act->amount, input, 1, AMOUNT_OR_ZERO, error);
}

static bool read_admission(const struct form_input *input, struct error *error)
{
    struct wallet *wallet = input->wallet;
    struct summary *review = &input->intent->review;
    struct key *key = &input->intent->act.member;
    OWNED(event) *join = NULL;
    if (!applicant_from_typed(key, &join, wallet, input->heart, input->values[0], input->patience,
                              error))
        return false;
    struct balance balance = balance_prove(wallet->own_reader, key, input->patience);
    if (!balance_is_present(&balance))
        return fail_as(error, &balance.why);
    if (balance_is_members(&balance))
        return refusal_check(REFUSAL_IS_MEMBER, error);
    struct act asked;
    if (join && act_from_event(&asked, join) && asked.replaces)
        return failf(error, ERROR_USAGE,
                     _("That key asks to replace the lost one of %s, which it can't once it is "
                       "admitted. Use \"krog heart propose rekey\"."),
                     member_label(wallet, &asked.member).text);
    summary_add(review, TONE_FACT, _("Their code"), "%s",
                act_waiting_code(&wallet->link.pin.id, key).text);
    struct background background = applicant_background(wallet, key, join, input->patience);
    if (*background.finding.text)
        summary_add(review, TONE_FACT, _("Reference"), "%s", background.finding.text);
    if (*background.warning.text)
        summary_add(review, TONE_WARNING, NULL, "%s", background.warning.text);
    if (!join)
        summary_add(review, TONE_WARNING, NULL, _("No request to join was found for this key."));
    return read_grant(input, error);
}

static struct phrase phrase_admission(struct wallet *wallet, const struct act *act)
{
    return phrase_format(_("Admit %s, who may then owe up to %s"),
                         member_label(wallet, &act->member).text,
                         form_money(wallet, act->amount).text);
}

static bool read_invitation(const struct form_input *input, struct error *error)
{
    struct intent *intent = input->intent;
    int64_t days = INVITATION_DAYS;
    int64_t most = INVITATION_LIFE_MAX_S / SECONDS_PER_DAY;
    if (input->values[2] && (!text_to_int(input->values[2], most, &days) || days == 0))
        return failf(error, ERROR_USAGE, _("An invitation lasts from 1 to %lld days."),
                     (long long)most);
    AUTO_FREE char *name = text_safe(input->values[0] ? input->values[0] : "");
    text_copy(intent->text, sizeof intent->text, name);
    intent->life_s = days * SECONDS_PER_DAY;
    randombytes_buf(intent->token.bytes, INVITE_SIZE);
    intent->act.invite = invite_key(&intent->act.circle, &intent->token);
    return read_grant(input, error);
}

static struct phrase phrase_invitation(struct wallet *wallet, const struct act *act)
{
    return phrase_format(_("Invite one person, until %s, who may then owe up to %s"),
                         phrase_date(act->until).text, form_money(wallet, act->amount).text);
}

static bool read_withdrawal(const struct form_input *input, struct error *error)
{
    return invitation_from_typed(&input->intent->act.invite, input->wallet, input->heart,
                                 input->values[0], error);
}

static struct phrase phrase_withdrawal(struct wallet *wallet, const struct act *act)
{
    return phrase_format(_("Withdraw the invitation %s"),
                         invitation_label(wallet, &act->invite).text);
}

static bool read_payment(const struct form_input *input, struct error *error)
{
    struct intent *intent = input->intent;
    struct act *act = &intent->act;
    struct order checked = {0};
    intent->has_salt = input->values[3] != NULL;
    if (intent->has_salt && !order_set_token(&checked, input->values[3], error))
        return false;
    /* Apart from the salt of a note with that token, since the cap counts each salt once. */
    struct phrase token = phrase_format("project\n%s", checked.token);
    if (intent->has_salt)
        act->salt = salt_from_token(&act->circle, &act->author, token.text);
    else
        randombytes_buf(act->salt.bytes, SALT_SIZE);
    if (!form_amount(&act->amount, input, 2, AMOUNT_POSITIVE, error) || !form_subject(input, error))
        return false;
    /* A token that has paid gets its answer even if the receiver has left since. */
    if (intent->has_salt &&
        heart_project_payment(&input->heart->state, &act->subject, &act->salt).height > 0)
        return member_from_typed(&act->member, input->wallet, input->values[1], input->patience,
                                 error);
    return form_member(&act->member, &(struct line){0}, input, input->values[1], error);
}

static struct phrase phrase_project_payment(struct wallet *wallet, const struct act *act)
{
    return phrase_format(
        _("Pay %s to %s from the project %s"), form_money(wallet, act->amount).text,
        member_label(wallet, &act->member).text, project_label(wallet, &act->subject).text);
}

static struct phrase phrase_closing(struct wallet *wallet, const struct act *act)
{
    return phrase_format(_("Close the project %s, and return the rest to the reserve"),
                         project_label(wallet, &act->subject).text);
}

static bool read_leaving(const struct form_input *input, struct error *error)
{
    struct balance balance = wallet_balance(input->wallet, input->patience);
    if (!balance_is_present(&balance))
        return fail_as(error, &balance.why);
    if (!balance_is_members(&balance))
        return fail(error, ERROR_NOT_MEMBER);
    input->intent->act.amount = balance.line.balance;
    return balance.line.balance.minor >= 0 ||
           failf(error, ERROR_NO_COVER,
                 _("You owe %s, and can't leave with a debt. Settle it first."),
                 form_money(input->wallet, amount_negated(balance.line.balance)).text);
}

static struct phrase phrase_leaving(struct wallet *wallet, const struct act *act)
{
    if (act->amount.minor == 0)
        return phrase_of(_("Leave the circle"));
    return phrase_format(_("Leave the circle, and give up your credit of %s for good"),
                         form_money(wallet, act->amount).text);
}

#define LIMIT_FIELD                                                                               \
    {                                                                                             \
        .label = N_("Limit"), .option = "limit", .hint = N_("the usual one"), .is_optional = true \
    }

const struct form other_forms[] = {
    {ACT_VOTE,
     "heart vote",
     "ID for|against",
     N_("Vote on a proposal"),
     {{.label = N_("Proposal")}, {.label = N_("Vote")}},
     read_vote,
     phrase_vote},
    {ACT_OBJECT,
     "heart object",
     "ID",
     N_("Stop the replacing of your key"),
     {{.label = N_("Proposal")}},
     form_subject,
     phrase_objection},
    {ACT_ADMIT,
     "heart admit",
     "KEY|CODE",
     N_("Admit an applicant"),
     {{.label = N_("Applicant"), .joiner = " ", .hint = N_("their waiting code, or the key")},
      LIMIT_FIELD},
     read_admission,
     phrase_admission},
    {ACT_INVITE,
     "heart invite",
     "[NAME]",
     N_("Invite someone"),
     {{.label = N_("For"),
       .joiner = " ",
       .hint = N_("a name, kept in this home only"),
       .is_optional = true},
      LIMIT_FIELD,
      {.label = N_("Days"), .option = "days", .hint = N_("30"), .is_optional = true}},
     read_invitation,
     phrase_invitation},
    {ACT_WITHDRAW,
     "heart withdraw",
     "INVITATION",
     N_("Withdraw an invitation"),
     {{.label = N_("Invitation"), .joiner = " "}},
     read_withdrawal,
     phrase_withdrawal},
    {ACT_PROJECT_PAY,
     "project pay",
     "ID TO AMOUNT",
     N_("Pay a member from a project"),
     {{.label = N_("Project")},
      {.label = N_("Member"), .hint = N_("a name, or a key or its start")},
      {.label = N_("Amount")},
      {.label = N_("Token"),
       .option = "once",
       .hint = N_("to pay at most once"),
       .is_optional = true}},
     read_payment,
     phrase_project_payment},
    {ACT_PROJECT_CLOSE,
     "project close",
     "ID",
     N_("Close a project"),
     {{.label = N_("Project")}},
     form_subject,
     phrase_closing},
    {ACT_LEAVE, "leave", "", N_("Leave the circle"), {{0}}, read_leaving, phrase_leaving},
    {0},
};
