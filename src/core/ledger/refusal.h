/* Why the rule book won't book something, or why a decision failed. */
#pragma once

#include "base/error.h"

enum refusal {
    REFUSAL_NONE,

    /* Of the block, and not of what was asked */
    REFUSAL_NEXT_BLOCK, /* no room or no place is left in this one */
    REFUSAL_DUE_FIRST,  /* what is due hasn't been booked yet */

    /* Of notes and acts */
    REFUSAL_MALFORMED,
    REFUSAL_WRONG_CIRCLE,
    REFUSAL_REPEAT,    /* this very one is booked */
    REFUSAL_DUPLICATE, /* another with its salt is */
    REFUSAL_EXPIRED,
    REFUSAL_EARLY,
    REFUSAL_LIFETIME,
    REFUSAL_NOT_MEMBER,
    REFUSAL_UNKNOWN_RECEIVER,
    REFUSAL_NO_COVER,
    REFUSAL_OVERFLOW,
    REFUSAL_NO_PARTNER,
    REFUSAL_NEVER_SENT,

    /* Of joining and leaving */
    REFUSAL_NOT_ADMITTED, /* the applicant must wait */
    REFUSAL_IS_MEMBER,
    REFUSAL_KEY_USED,
    REFUSAL_INVITATION_UNKNOWN,
    REFUSAL_INVITATION_USED,
    REFUSAL_INVITATION_WITHDRAWN,
    REFUSAL_INVITATION_EXPIRED,
    REFUSAL_WRONG_OPENING,
    REFUSAL_HAS_BALANCE,
    REFUSAL_HAS_DEBT,
    REFUSAL_WRONG_CREDIT,
    REFUSAL_OPEN_LEG,

    /* Of the Heart */
    REFUSAL_NO_AUTHORITY,
    REFUSAL_NOT_GOVERNED,
    REFUSAL_NOT_STEWARD,
    REFUSAL_IS_STEWARD,
    REFUSAL_OUT_OF_ORDER,
    REFUSAL_OVER_BUDGET,
    REFUSAL_NO_PROPOSAL,
    REFUSAL_VOTING_OVER,
    REFUSAL_NOT_YOURS,
    REFUSAL_TOO_MANY,
    REFUSAL_NO_MAJORITY,
    REFUSAL_OUT_OF_BOUNDS,
    REFUSAL_OVER_FEE,
    REFUSAL_BAD_OFFICE,
    REFUSAL_NOT_FILLED,
    REFUSAL_RESERVE_SHORT,
    REFUSAL_NO_PROJECT,
    REFUSAL_PROJECT_SHORT,

    /* Of witnesses */
    REFUSAL_FEW_STEWARDS,
    REFUSAL_NO_OFFER,
    REFUSAL_BAD_WITNESSES,
    REFUSAL_NOT_READY,
    REFUSAL_NOT_STALLED,
    REFUSAL_NOT_PASSED,
    REFUSAL_DEPUTY_TODAY,

    REFUSAL_COUNT
};

/* As the wire spells it in `why`. */
const char *refusal_name(enum refusal refusal);

/* REFUSAL_NONE if none has that name, or it is NULL. */
enum refusal refusal_from_name(const char *name);

/* The code that a node answers with, which error_is_refusal(). */
enum error_code refusal_code(enum refusal refusal);

/* The cause, translated. */
const char *refusal_text(enum refusal refusal);

/* True for REFUSAL_NONE. Else it fails with the code and the text. */
MUST_USE bool refusal_check(enum refusal refusal, struct error *error);
