/* A payment's status, as a pure function of what has been proven about its note. */
#pragma once

#include "base/error.h"

/* The values are stored. */
enum payment_status {
    PAYMENT_PENDING,
    PAYMENT_BOOKED,
    PAYMENT_HELD,
    PAYMENT_PAID,
    PAYMENT_REFUSED,
    PAYMENT_EXPIRED,
    PAYMENT_RETURNED,
};

/* How far a block that books something has come. */
enum finding {
    UNSEEN,
    SEEN,
    SEEN_FINAL
};

/* `{0}` is "nothing is known". */
struct payment_facts {
    bool crosses;
    enum finding booking; /* its pay or xout */
    enum finding xin;     /* as read from the receiver's relays */
    enum finding xundo;
    enum finding rival; /* another note with its payer and salt */

    /* The proof that it is dead. */
    int64_t past_expiry; /* the height of a final block with `at` after its expiry, or 0 */
    int64_t proven_at;   /* the height that the payer's line is proven against, or 0 */
    bool lines_whole;    /* from that line back to before the note, none is missing */

    enum error_code refusal; /* the node's word, which only picks the name of a proven death */
};

enum payment_status verdict_of(const struct payment_facts *facts);

/* The status as JSON spells it. */
const char *payment_status_name(enum payment_status status);

/* An open payment may still change; the others never do. */
bool payment_status_is_open(enum payment_status status);

/* Dead: the note was never booked and never can be, so its token may sign another. */
bool payment_status_is_dead(enum payment_status status);
