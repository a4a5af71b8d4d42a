/* Quotes, and changes of the office. */
#include "node/booking/rules.h"

#include "node/admin/roster.h"
#include "node/ledger/notices.h"
#include "node/trade/rates.h"

/* The newest quote, if it is of this office and good for long enough. */
static struct event *reusable_quote(const struct batch *batch, struct quote *quote, int64_t *number)
{
    OWNED(event) *event = notices_newest(batch->db, KIND_QUOTE, number);
    if (event && quote_verify(quote, event, batch->office, NULL) &&
        quote->expires - batch->at >= QUOTE_REUSE_S)
        return TAKE(event);

    *quote = (struct quote){.has_prev = event != NULL};
    if (event)
        quote->prev = event->id;
    return NULL;
}

static struct event *sign_quote(struct batch *batch, struct quote *quote, int64_t *number)
{
    quote->created_at = batch->at;
    quote->source_at = min_int64(quote->source_at, batch->at);
    quote->expires = batch->at + batch->office->params.quote_ttl_s;
    struct event *event = quote_to_event(quote, batch->office);
    signer_sign_event(keyset_proposer(batch->keyset), event);
    *number = notices_add(batch->db, event);
    return event;
}

enum ruling rule_quote(struct batch *batch, struct errand *errand)
{
    struct answer *answer = &errand->answer;
    struct quote quote;
    int64_t number = 0;
    OWNED(event) *event = reusable_quote(batch, &quote, &number);
    if (!event)
        rates_recall(batch->db, &quote);

    struct exchange exchange;
    if (!rates_may_be_quoted(&quote, batch->office, batch->at) ||
        !quote_exchange(&exchange, &quote, &errand->currency, &batch->office->currency))
        return answer_refused(errand, ERROR_NO_RATE);
    errand->event = event ? TAKE(event) : sign_quote(batch, &quote, &number);
    answer->track = TRACK_NOTICES;
    answer->position = number;
    return RULING_ANSWERED;
}

enum ruling rule_roles(struct batch *batch, struct errand *errand)
{
    /* The change must be made to the office that this block leaves. */
    if (batch->changes_office)
        return RULING_NEXT_BLOCK;
    struct roster_change change = {errand->type, &errand->url, errand->relay_operator};
    if (roster_has_change(batch->office, &change))
        return answer_booked(errand, batch->office->height);

    OWNED(office) *next =
        roster_changed(batch->office, &change, batch->height, &errand->answer.error);
    struct booking booking = {.type = ENTRY_ROLES, .office = next};
    return next ? batch_book(batch, errand, &booking) : RULING_ANSWERED;
}
