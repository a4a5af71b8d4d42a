#include "core/ledger/quote.h"

#include "base/i18n.h"
#include "base/text.h"
#include "core/nostr/draft.h"

#define BASE_CURRENCY "EUR"

/* 0 if the quote has no such rate. */
static int64_t listed_rate(const struct quote *quote, const struct currency *currency)
{
    for (size_t i = 0; i < quote->rate_count; i++)
        if (currency_equal(&quote->rates[i].currency, currency))
            return quote->rates[i].ppm;
    return 0;
}

static bool add_rate(struct quote *quote, const struct tag *tag)
{
    struct rate rate;
    if (quote->rate_count == QUOTE_RATES_MAX ||
        !currency_parse(&rate.currency, tag_value(tag, 1)) ||
        !text_to_int(tag_value(tag, 2), AMOUNT_MAX, &rate.ppm) || rate.ppm == 0 ||
        listed_rate(quote, &rate.currency) != 0)
        return false;
    quote->rates[quote->rate_count++] = rate;
    return !text_equal(rate.currency.code, BASE_CURRENCY) || rate.ppm == RATE_OF_EURO;
}

static bool read_quote(struct quote *quote, const struct event *event)
{
    struct tags tags = event_tags(event);
    *quote = (struct quote){.id = event->id, .created_at = event->created_at};
    for (size_t i = 0; i < tags.count; i++)
        if (tag_is(&tags.items[i], "rate") && !add_rate(quote, &tags.items[i]))
            return false;
    const char *prev = tags_text(tags, "prev");
    quote->has_prev = digest_from_hex(&quote->prev, prev);
    return event_keeps_rules(event, KIND_QUOTE) && !event->content[0] &&
           (quote->has_prev || text_equal(prev, "")) &&
           text_equal(tags_text(tags, "base"), BASE_CURRENCY) &&
           tag_int(tags_one(tags, "source"), 2, &quote->source_at) &&
           tags_int(tags, "expires", &quote->expires);
}

bool quote_verify(struct quote *quote, const struct event *event, const struct office *office,
                  struct error *error)
{
    struct tags tags = event_tags(event);
    if (!event_is_authentic(event) || !key_equal(&event->author, &office->proposer) ||
        !tags_name_digest(tags, "c", &office->pin.id))
        return failf(error, ERROR_BAD_QUOTE,
                     _("The quote isn't signed by the receiver's circle, so it wasn't used. Try "
                       "again later."));
    if (!read_quote(quote, event) || !text_equal(tags_text(tags, "source"), office->rate_source) ||
        quote->source_at > quote->created_at || quote->expires <= quote->created_at ||
        quote->expires - quote->created_at > office->params.quote_ttl_s)
        return failf(error, ERROR_BAD_QUOTE,
                     _("The quote breaks the rules of the receiver's circle, so it wasn't used. "
                       "Try again later."));
    return true;
}

struct event *quote_to_event(const struct quote *quote, const struct office *office)
{
    SCOPED(draft) draft = {.kind = KIND_QUOTE, .created_at = quote->created_at};
    draft_tag(&draft, "c", digest_hex(&office->pin.id).text, NULL);
    draft_tag(&draft, "source", office->rate_source, tag_number(quote->source_at).text, NULL);
    draft_tag(&draft, "base", BASE_CURRENCY, NULL);
    for (size_t i = 0; i < quote->rate_count; i++)
        draft_tag(&draft, "rate", quote->rates[i].currency.code,
                  tag_number(quote->rates[i].ppm).text, NULL);
    draft_tag(&draft, "expires", tag_number(quote->expires).text, NULL);
    struct hex_text prev = quote->has_prev ? digest_hex(&quote->prev) : (struct hex_text){""};
    draft_tag(&draft, "prev", prev.text, NULL);
    draft_tag(&draft, "v", PROTOCOL_VERSION, NULL);
    return draft_event(&draft, &office->proposer);
}

static int64_t rate_of(const struct quote *quote, const struct currency *currency)
{
    return text_equal(currency->code, BASE_CURRENCY) ? RATE_OF_EURO : listed_rate(quote, currency);
}

bool quote_exchange(struct exchange *exchange, const struct quote *quote,
                    const struct currency *from, const struct currency *to)
{
    *exchange = (struct exchange){rate_of(quote, from), rate_of(quote, to)};
    return exchange->from_ppm > 0 && exchange->to_ppm > 0;
}

/*
 * amount * factor / divisor, exactly. The product needs 100 bits, and 32-bit machines have no such
 * type, so this multiplies a bit at a time and keeps only the quotient and the remainder.
 */
static bool scale(struct amount *result, struct amount amount, int64_t factor, int64_t divisor,
                  bool round_up)
{
    if (amount.minor <= 0 || factor <= 0 || divisor <= 0)
        return false;
    int64_t quotient = 0;
    int64_t remainder = 0;
    for (int64_t bit = INT64_C(1) << 62; bit > 0; bit >>= 1) {
        remainder = 2 * remainder + (factor & bit ? amount.minor : 0);
        quotient = 2 * quotient + remainder / divisor;
        remainder %= divisor;
        if (quotient > AMOUNT_MAX)
            return false;
    }
    result->minor = quotient + (round_up && remainder > 0);
    return result->minor > 0 && result->minor <= AMOUNT_MAX;
}

bool exchange_convert(struct amount *to_amount, struct exchange exchange, struct amount amount)
{
    return scale(to_amount, amount, exchange.to_ppm, exchange.from_ppm, false);
}

bool exchange_cost(struct amount *cost, struct exchange exchange, struct amount price)
{
    return scale(cost, price, exchange.from_ppm, exchange.to_ppm, true);
}
