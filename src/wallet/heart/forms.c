#include "wallet/heart/forms.h"

#include "base/i18n.h"
#include "wallet/heart/labels.h"
#include "wallet/heart/lookup.h"
#include "wallet/people/members.h"
#include "wallet/people/people.h"

const struct form *form_at(size_t index)
{
    const struct form *tables[] = {proposal_forms, other_forms};
    for (size_t i = 0; i < ARRAY_LEN(tables); i++)
        for (const struct form *form = tables[i]; form->command; form++)
            if (index-- == 0)
                return form;
    return NULL;
}

const struct form *form_of(enum act_type type)
{
    size_t index = 0;
    while (form_at(index) && form_at(index)->type != type)
        index++;
    return form_at(index);
}

bool form_amount(struct amount *amount, const struct form_input *input, size_t field,
                 enum amount_range range, struct error *error)
{
    return amount_from_typed(amount, input->values[field], &input->heart->state.office->currency,
                             range, error);
}

bool form_member(struct key *key, struct line *line, const struct form_input *input,
                 const char *typed, struct error *error)
{
    struct wallet *wallet = input->wallet;
    if (!member_from_typed(key, wallet, typed, input->patience, error))
        return false;
    struct balance balance = balance_prove(wallet->own_reader, key, input->patience);
    if (!balance_is_present(&balance))
        return fail_as(error, &balance.why);
    if (!balance_is_members(&balance))
        return failf(error, ERROR_UNKNOWN_RECEIVER, _("%s isn't a member. Check the key."),
                     member_label(wallet, key).text);
    *line = balance.line;
    struct link link = link_to_member(&wallet->link, key);
    members_check(wallet, &link, input->patience);
    struct person person = person_recall(wallet, &link.pin.id, key);
    summary_warn(&input->intent->review, person_warnings(&person));
    return true;
}

bool form_subject(const struct form_input *input, struct error *error)
{
    struct heart_proposal proposal;
    if (!proposal_from_typed(&proposal, input->heart, input->values[0], error))
        return false;
    input->intent->act.subject = proposal.act.id;
    input->intent->subject_height = proposal.height;
    labels_update(input->wallet, input->heart, input->patience);
    return true;
}

struct phrase form_money(struct wallet *wallet, struct amount amount)
{
    struct currency currency = wallet_currency(wallet);
    return phrase_money(amount, &currency);
}

struct phrase phrase_span(int64_t seconds)
{
    unsigned long count = (unsigned long)max_int64(seconds, 0);
    if (count >= 4UL * SECONDS_PER_DAY) {
        count /= SECONDS_PER_DAY;
        return phrase_format(ngettext("%lu day", "%lu days", count), count);
    }
    if (count >= 2UL * SECONDS_PER_HOUR) {
        count /= SECONDS_PER_HOUR;
        return phrase_format(ngettext("%lu hour", "%lu hours", count), count);
    }
    if (count >= 2UL * SECONDS_PER_MINUTE) {
        count /= SECONDS_PER_MINUTE;
        return phrase_format(ngettext("%lu minute", "%lu minutes", count), count);
    }
    return phrase_format(ngettext("%lu second", "%lu seconds", count), count);
}
