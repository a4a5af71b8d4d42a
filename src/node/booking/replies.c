/* Errands that book nothing: attested names, quotes, the waiting list, and partners' links. */
#include "node/booking/propose.h"

#include "node/members/roll.h"
#include "node/trade/rates.h"

enum ruling reply_with_attestation(struct docket *docket, struct errand *errand)
{
    struct profile profile;
    if (!profile_from_event(&profile, errand->event))
        return answer_refused(errand, ERROR_BAD_REQUEST);
    if (!trial_member(docket->trial, &profile.key))
        return answer_refused(errand, ERROR_NOT_MEMBER);

    const struct signer *witness = keyset_proposer(docket->keyset);
    struct tenure tenure = state_tenure(trial_state(docket->trial), &profile.key);
    struct home_record home = {
        .pin = docket->office->pin, .member = profile.key, .words = profile.words};
    home.attestation.join = tenure.join_height;
    home.attestation.since = ledger_day(docket->desk->ledger, tenure.join_at);
    home.attestation.signer = *signer_key(witness);
    struct digest message = home_record_message(&home);
    home.attestation.signature = signer_sign(witness, &message);

    errand->answer.attestation = home.attestation;
    return RULING_ANSWERED;
}

/* The newest quote, if it is of this office and good for long enough. */
static struct event *reusable_quote(const struct docket *docket, struct quote *quote,
                                    int64_t *number)
{
    OWNED(event) *event = notices_newest(docket->db, KIND_QUOTE, number);
    if (event && quote_verify(quote, event, docket->office, NULL) &&
        quote->expires - docket->at >= QUOTE_REUSE_S)
        return TAKE(event);

    *quote = (struct quote){.has_prev = event != NULL};
    if (event)
        quote->prev = event->id;
    return NULL;
}

static struct event *sign_quote(struct docket *docket, struct quote *quote, int64_t *number)
{
    quote->created_at = docket->at;
    quote->source_at = min_int64(quote->source_at, docket->at);
    quote->expires = docket->at + docket->office->params.quote_ttl_s;
    struct event *event = quote_to_event(quote, docket->office);
    signer_sign_event(keyset_proposer(docket->keyset), event);
    *number = notices_add(docket->db, event);
    return event;
}

enum ruling reply_with_quote(struct docket *docket, struct errand *errand)
{
    struct quote quote;
    int64_t number = 0;
    if (!key_equal(signer_key(keyset_proposer(docket->keyset)), &docket->office->proposer))
        return answer_refused(errand, ERROR_BUSY);
    OWNED(event) *event = reusable_quote(docket, &quote, &number);
    if (!event)
        rates_recall(docket->db, &quote);

    struct exchange exchange;
    if (!rates_may_be_quoted(&quote, docket->office, docket->at) ||
        !quote_exchange(&exchange, &quote, &errand->currency, &docket->office->currency))
        return answer_refused(errand, ERROR_NO_RATE);
    errand->event = event ? TAKE(event) : sign_quote(docket, &quote, &number);
    errand->answer.track = TRACK_NOTICES;
    errand->answer.position = number;
    return RULING_ANSWERED;
}

/* Under an operator the list is the operator's alone. */
enum ruling reply_with_applicants(struct docket *docket, struct errand *errand)
{
    if (!office_is_governed(docket->office))
        return answer_ruled(docket, errand, REFUSAL_NOT_GOVERNED);
    roll_page(docket->db, &errand->search, &errand->applicants);
    return RULING_ANSWERED;
}

/* It tells no more than a note to that circle would: whether it is a partner. */
enum ruling reply_with_partner(struct docket *docket, struct errand *errand)
{
    const struct digest *circle = &errand->origin->pin.id;
    struct partnership partner;
    if (office_is_governed(docket->office)) {
        if (!heart_partner(&partner, trial_state(docket->trial), circle))
            return answer_refused(errand, ERROR_NO_PARTNER);
    } else {
        const struct policy *policy = docket_policy(docket);
        const struct partner *listed = policy ? policy_partner(policy, circle) : NULL;
        if (!listed)
            return answer_refused(errand, policy ? ERROR_NO_PARTNER : ERROR_BUSY);
        partner.link = listed->link;
    }
    *errand->origin = link_to_circle(&partner.link);
    return RULING_ANSWERED;
}
