/* Something that the node is asked to do, on its way from thread to thread, and what came of it. */
#pragma once

#include "core/ledger/entry.h"
#include "core/ledger/seal.h"
#include "core/wire/api.h"
#include "node/ledger/notices.h"

/* Instructions store these values: only append. */
enum errand_type {
    ERRAND_NOTE,    /* `pay` or `xout` */
    ERRAND_ARRIVAL, /* `xin` or `rej` */
    ERRAND_CLOSING, /* `xdone` or `xundo` */
    ERRAND_JOIN,
    ERRAND_ATTEST,
    ERRAND_QUOTE,
    ERRAND_ADMIT,
    ERRAND_LIMIT,
    ERRAND_LEAVE,
    ERRAND_RELAY,
    ERRAND_API,
    ERRAND_WITHDRAW, /* books the withdrawals of invitations that the ledger lacks */
    ERRAND_REGISTER, /* publishes the invitations that the register lacks */
    ERRAND_APPOINT,
    ERRAND_ACT,     /* any but a join */
    ERRAND_LISTING, /* of a relay that the Heart has decided on, and that is filled */
    ERRAND_APPLICANTS,
    ERRAND_PARTNER, /* `origin` names a circle by its id, and is answered with its link */
    ERRAND_SEATING, /* of witnesses that the Heart has decided on, and that hold the tip */
    ERRAND_DEPUTY,  /* `key` takes the place of a proposer that is silent */
};

struct appointment {
    struct stewards stewards;
    int64_t notice_s;
    bool writes_off; /* the old balances that can't be carried over */
};

struct answer {
    struct error error;               /* ERROR_NONE unless it was refused */
    enum refusal why;                 /* the rule book's reason, if it gave one */
    bool waiting;                     /* to be admitted */
    enum invitation_state invitation; /* why a join's wasn't honoured */
    bool needs_opening;               /* a join must sign `opening` instead */
    struct amount opening;
    enum track track;
    int64_t position; /* of what must be final before it is given, or 0 */
    int64_t height;   /* of the block that books it, or 0 */
    struct digest digest;
    bool final;
    relay_set holders;
    struct attestation attestation;
};

/* What another circle's relays showed about a note. */
struct findings {
    bool known;
    enum error_code reason; /* why the note must be refused, rejected or undone */
    int64_t quote_expires;  /* or 0 */
    struct leg leg;
    struct event *block; /* the two that are published again; either may be NULL */
    struct event *quote;
    struct seal_name *seals; /* that a time-out rests on */
    size_t seal_count;
};

/* Stores as notices the block and the quote that a booking relies on. */
void findings_republish(const struct findings *findings, struct db *db);

struct errand {
    enum errand_type type;
    struct event *event; /* a checked note or act, a profile, or the quote that answers */
    struct note note;
    struct findings findings;
    struct link *origin; /* the other circle */
    int64_t origin_height;
    struct key key;
    bool has_limit;
    struct amount limit;
    bool has_invite;
    struct key invite; /* the invitation's public key */
    struct act *act;   /* `event`, if that is a well-formed act; or NULL */
    struct currency currency;
    struct url url;       /* of a relay or the API */
    char *relay_operator; /* or NULL to remove it */
    struct appointment *appointment;
    struct digest proposal;
    struct api_search search;
    struct api_applicants applicants; /* that answer it */

    struct answer answer;
    int64_t deadline; /* for finality, by clock_ms() */

    /* Told the answer, on any thread; it must not wait. May be NULL. */
    void (*report)(void *context, const struct errand *errand);
    void *context;
};

MUST_USE struct errand *errand_new(enum errand_type type);

/* An errand about a note. NULL, with ERROR_BAD_NOTE, unless its form, id and signature hold. */
MUST_USE struct errand *errand_of_note(enum errand_type type, const struct event *event,
                                       struct error *error);

/* The errand of an act. NULL unless it holds; `error` is set only for another circle's. */
MUST_USE struct errand *errand_of_act(const struct api_request *request,
                                      const struct digest *circle, struct error *error);

/* The errand of any call but a proof. If it is NULL, `error` is left alone for a bad_request. */
MUST_USE struct errand *errand_of_request(const struct api_request *request,
                                          const struct digest *circle, bool allow_local,
                                          struct error *error);

/* Frees one that was never handed on. */
void errand_free(struct errand *errand);
DEFINE_OWNED(errand)

/* Reports the answer and frees it. Whoever holds an errand last must call one of these. */
void errand_finish(struct errand *errand);
void errand_refuse(struct errand *errand, enum error_code code);
