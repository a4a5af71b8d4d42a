#include "wallet/pay/review.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "wallet/text/moment.h"

enum {
    RATE_DIGITS = 4,
    RATE_SCALE = 10000,
    SOURCE_COLUMNS_MAX = 32
};

/* What one unit of the cheaper currency costs would lose its digits, so the dearer comes first. */
static struct phrase exchange_phrase(const struct plan *plan)
{
    struct exchange exchange = plan->rate.exchange;
    bool from_first = exchange.to_ppm >= exchange.from_ppm;
    /* A rate has at most 15 digits, so with four more it just fits when unsigned. */
    uint64_t more = (uint64_t)max_int64(exchange.from_ppm, exchange.to_ppm);
    uint64_t less = (uint64_t)min_int64(exchange.from_ppm, exchange.to_ppm);
    uint64_t scaled = (more * RATE_SCALE + less / 2) / less;
    return phrase_format(
        "1 %s = %lld%s%0*d %s", (from_first ? plan->from : plan->to)->currency.code,
        (long long)(scaled / RATE_SCALE), phrase_number_style().decimal, RATE_DIGITS,
        (int)(scaled % RATE_SCALE), (from_first ? plan->to : plan->from)->currency.code);
}

struct phrase phrase_rate_source(const struct plan *plan, int64_t now)
{
    AUTO_FREE char *source = text_fitted(plan->to->rate_description, SOURCE_COLUMNS_MAX);
    return phrase_format("%s · %s, %s", exchange_phrase(plan).text, source,
                         phrase_short_date(plan->rate.source_at, now).text);
}

struct phrases phrase_plan_warnings(const struct plan *plan)
{
    struct phrases warnings = {0};
    const struct order *order = &plan->order;
    if (order->to.amount.minor > 0 && order->to.amount.minor != order->price.minor)
        phrases_add(&warnings,
                    phrase_format(_("The request asks for %s, which isn't what you are paying."),
                                  phrase_money(order->to.amount, &plan->to->currency).text));
    if (plan->paid_before.minor > 0)
        phrases_add(&warnings,
                    phrase_format(_("You have paid %s to this request before."),
                                  phrase_money(plan->paid_before, &plan->from->currency).text));
    if (plan->rate.is_old)
        phrases_add(&warnings, phrase_format(_("The exchange rate is old: it is from %s."),
                                             phrase_date(plan->rate.source_at).text));
    if (plan->clock_behind_s > 0)
        phrases_add(
            &warnings,
            phrase_format(_("This machine's clock is at least %lld min behind. Set the clock."),
                          (long long)plan->clock_behind_s / SECONDS_PER_MINUTE));
    if (clock_now() - dating_now(plan->dating) > NOTE_EARLY_S)
        phrases_add(&warnings,
                    phrase_format(_("This machine's clock is ahead: the circle's node says %s, "
                                    "and the note is dated by that. Set the clock."),
                                  moment_phrase(plan_now(plan)).text));
    if (plan->payer.alarm)
        phrases_add(&warnings, phrase_of(phrase_dismissed()));
    if (plan->crosses && plan->to->bootstrap)
        phrases_add(&warnings, phrase_of(phrase_bootstrap(plan->to)));
    return warnings;
}

void summary_of_plan(struct summary *summary, const struct plan *plan,
                     const struct person *receiver, bool whole_key)
{
    const struct currency *currency = &plan->from->currency;
    summary->title = xasprintf(_("Pay %s"), person_label(receiver).text);
    summary_add(summary, plan->crosses && plan->to->signer_count == 1 ? TONE_WARNING : TONE_FACT,
                _("Circle"), "%s · %s", plan->to->name, phrase_witnesses(plan->to).text);
    summary_add(summary, TONE_FACT, _("Key"), "%s",
                whole_key ? key_hex(&receiver->key).text : key_fingerprint(&receiver->key).text);
    summary_add(summary, TONE_ASIDE, "",
                plan->crosses ? _("a member there, proven at block %lld")
                              : _("a member, proven at block %lld"),
                (long long)plan->receiver.height);
    if (plan->crosses)
        summary_add(summary, TONE_FIGURE, _("They get"), "%s",
                    phrase_money(plan->delivered, &plan->to->currency).text);
    summary_add(summary, TONE_FIGURE, _("You pay"), "%s", phrase_money(plan->cost, currency).text);
    int64_t now = plan_now(plan);
    if (plan->rate.event)
        /* TRANSLATORS: the rate with its source and date, and the minutes and seconds left. */
        summary_add(summary, TONE_CLOCK, _("Rate"), _("%s · good for %s"),
                    phrase_rate_source(plan, now).text,
                    phrase_countdown(plan->rate.expires - now).text);
    summary_add(summary, TONE_FACT, _("Leaves"), "%s", phrase_money(plan->leaves, currency).text);
    if (*plan->order.memo)
        summary_add(summary, TONE_FACT, _("Memo"), "%s", plan->order.memo);
    if (*plan->order.message)
        summary_add(summary, TONE_FACT, _("Message"), "%s", plan->order.message);
    summary_warn(summary, person_warnings(receiver));
    summary_warn(summary, phrase_plan_warnings(plan));
    summary_add(summary, TONE_ASIDE, NULL, "%s", phrase_public());
}
