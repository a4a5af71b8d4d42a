/* What is said of a payment. */
#include "wallet/pay/payment.h"

#include "base/i18n.h"
#include "wallet/text/moment.h"

const char *phrase_status(enum payment_status status)
{
    static const char *const words[] = {
        [PAYMENT_PENDING] = N_("Pending"),   [PAYMENT_BOOKED] = N_("Booked"),
        [PAYMENT_HELD] = N_("Held"),         [PAYMENT_PAID] = N_("Paid"),
        [PAYMENT_REFUSED] = N_("Refused"),   [PAYMENT_EXPIRED] = N_("Expired"),
        [PAYMENT_RETURNED] = N_("Returned"),
    };
    return _(words[status]);
}

struct phrase phrase_payment(const struct payment *payment)
{
    long long height = payment->height;
    const struct copies *copies = &payment->copies;
    if (payment->is_post_dated)
        return phrase_format(_("Pending · post-dated to %s"),
                             moment_phrase(payment->note.created_at).text);
    switch (payment->status) {
    case PAYMENT_PAID:
        return phrase_format(
            _("Paid · block %lld · public on %zu of %zu relays · confirmed by %zu of %zu"), height,
            copies->count, copies->relays, payment->confirmed, payment->witnesses);
    case PAYMENT_BOOKED:
        return phrase_format(_("Booked · block %lld · not final yet · public on %zu of %zu relays"),
                             height, copies->count, copies->relays);
    case PAYMENT_HELD:
        return phrase_format(_("Held · block %lld · waiting for the receiver's circle"), height);
    case PAYMENT_REFUSED:
        return phrase_of(payment->is_superseded ? _("Refused · its token had paid already")
                                                : _("Refused · proven: no money moved"));
    case PAYMENT_EXPIRED:
        return phrase_of(_("Expired · proven: no money moved"));
    case PAYMENT_RETURNED:
        return phrase_of(_("Returned · the other circle didn't take it, and the money is back"));
    default:
        return phrase_format(
            _("Pending · the outcome isn't known yet · it can be booked until %s"),
            phrase_when(payment->note.expires + SECONDS_PER_MINUTE - 1, clock_now()).text);
    }
}

/* A code's usual text ends in advice such as "try again", which is wrong while a note is open. */
const char *phrase_waiting(enum error_code reason)
{
    switch (reason) {
    case ERROR_NONE:
    case ERROR_NOT_FINAL:
        return _("It is on its way.");
    case ERROR_CLOCK:
        return _("The node says that this machine's clock is ahead. Set the clock.");
    case ERROR_UNREACHABLE:
    case ERROR_BAD_ANSWER:
        return _("The circle's node gives no usable answer, so the note was left on the relays.");
    case ERROR_NOT_PUBLISHED:
        return _("Neither the node nor any relay has taken the note. Check your connection.");
    case ERROR_TOO_FEW_ANSWERS:
        return _("Too few relays answer. Check your connection.");
    case ERROR_RATE_LIMITED:
        return _("The circle's relays limit how often they may be used, so it takes longer.");
    case ERROR_INCOMPLETE:
        return _("A block that would tell is missing from the relays.");
    case ERROR_BUSY:
        return _("The circle's node is busy.");
    case ERROR_DUPLICATE:
        return _("The node says that it was booked before, but no final block shows that.");
    case ERROR_NO_COVER:
        return _("The node said no, for lack of cover, but could still book it.");
    case ERROR_NO_PARTNER:
        return _("The node said that the two circles can't trade, but could still book it.");
    default:
        return error_is_refusal(reason) ? _("The node said no, but that is no proof.")
                                        : error_text(reason);
    }
}

struct phrase phrase_payment_advice(const struct payment *payment)
{
    if (payment->is_post_dated)
        return phrase_of(
            _("It is post-dated. Send it when it is due, or keep the home screen open."));
    if (payment_status_is_open(payment->status))
        return phrase_format("%s %s", phrase_waiting(payment->reason),
                             _("Don't pay again: \"krog payments\" will show how it ends."));
    if (payment->reason == ERROR_NONE)
        return phrase_of("");
    if (payment->reason == ERROR_DUPLICATE && !payment->is_superseded)
        return phrase_of(
            _("The node called it a duplicate, but it was never booked. You can pay again."));
    return phrase_of(error_text(payment->reason));
}
