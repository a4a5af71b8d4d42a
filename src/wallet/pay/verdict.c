#include "wallet/pay/verdict.h"

/*
 * No block after `past_expiry` can book the note. The line is proven there or later, so every
 * booking before it is on the chain of lines, which was read whole and holds none.
 */
static bool is_proven_dead(const struct payment_facts *facts)
{
    return facts->past_expiry > 0 && facts->proven_at >= facts->past_expiry && facts->lines_whole;
}

static enum payment_status verdict_of_unbooked(const struct payment_facts *facts)
{
    if (facts->rival == SEEN_FINAL)
        return PAYMENT_REFUSED;
    /* A rival that isn't final yet may be the payment that the token stands for. */
    if (facts->rival == SEEN || !is_proven_dead(facts))
        return PAYMENT_PENDING;
    bool was_refused = facts->refusal != ERROR_NONE && facts->refusal != ERROR_EXPIRED;
    return was_refused ? PAYMENT_REFUSED : PAYMENT_EXPIRED;
}

enum payment_status verdict_of(const struct payment_facts *facts)
{
    if (facts->booking == UNSEEN)
        return facts->xin == UNSEEN && facts->xundo == UNSEEN ? verdict_of_unbooked(facts)
                                                              : PAYMENT_PENDING;
    if (facts->booking == SEEN)
        return PAYMENT_BOOKED;
    if (!facts->crosses || facts->xin == SEEN_FINAL)
        return PAYMENT_PAID;
    return facts->xundo == SEEN_FINAL ? PAYMENT_RETURNED : PAYMENT_HELD;
}

const char *payment_status_name(enum payment_status status)
{
    static const char *const names[] = {
        [PAYMENT_PENDING] = "pending",   [PAYMENT_BOOKED] = "booked",
        [PAYMENT_HELD] = "held",         [PAYMENT_PAID] = "paid",
        [PAYMENT_REFUSED] = "refused",   [PAYMENT_EXPIRED] = "expired",
        [PAYMENT_RETURNED] = "returned",
    };
    return names[status];
}

bool payment_status_is_open(enum payment_status status)
{
    return status == PAYMENT_PENDING || status == PAYMENT_BOOKED || status == PAYMENT_HELD;
}

bool payment_status_is_dead(enum payment_status status)
{
    return status == PAYMENT_REFUSED || status == PAYMENT_EXPIRED;
}
