/* Acts: founding a circle, joining and leaving it, and all that its Heart signs. */
#pragma once

#include "core/ledger/link.h"
#include "core/ledger/offer.h"
#include "core/ledger/office.h"

enum {
    ACT_HINTS_MIN = 2,
    ACT_HINTS_MAX = 4,
    EXCEPTION_VOTES_MIN = 3, /* for `witnesses` and `recovery` */
    ACT_SIZE_MAX = 10000
};

/*
 * Beside each stand the fields of `struct act` that it has. These values are stored: only append.
 */
enum act_type {
    /* By an applicant or a member */
    ACT_JOIN,          /* see below */
    ACT_LEAVE,         /* amount: the credit that is given up, or 0; expires */
    ACT_OBJECT,        /* subject: a rekey of the author's key */
    ACT_PROJECT_PAY,   /* subject, member, amount, salt, expires */
    ACT_PROJECT_CLOSE, /* subject */

    /* By one steward */
    ACT_ADMIT,    /* member, amount: the limit */
    ACT_INVITE,   /* invite, amount: the limit, until */
    ACT_WITHDRAW, /* invite */
    ACT_VOTE,     /* subject, is_for */

    /* Proposals */
    ACT_PROJECT,        /* amount. Any member may propose this one */
    ACT_PROJECT_END,    /* subject */
    ACT_LIMIT,          /* member, amount */
    ACT_PARTNER,        /* link, amount: the limit */
    ACT_PARTNER_REMOVE, /* link.pin.id */
    ACT_REKEY,          /* member: the old key, key: the new, and see act_rekey() */
    ACT_CLOSE,          /* member */
    ACT_FEE,            /* amount */

    /* Proposals that change the office */
    ACT_RELAY_ADD,    /* url, relay_operator */
    ACT_RELAY_REMOVE, /* url */
    ACT_API,          /* url */
    ACT_STEWARDS,     /* stewards */
    ACT_SET,          /* param, value */
    ACT_CIRCLE_KEY,   /* key, proof: of act_pop_message() */

    ACT_WITNESSES, /* seats: the whole new set, the proposer first */
    ACT_RECOVERY,  /* height, subject: the lost block; member: its author; seats: one in its place,
                      or none */

    ACT_TYPE_COUNT
};

/* To write one, zero it and fill the first group (but for `id`) and what its type has. */
struct act {
    enum act_type type;
    struct digest id;
    struct digest circle;
    struct key author;
    int64_t created_at;
    int64_t expires; /* or 0, where the type allows: it then lives for act_ttl_s */

    struct digest subject; /* a proposal or a project */
    struct key member;
    struct key key;
    struct key invite; /* the key that an invitation's token gives */
    struct amount amount;
    struct salt salt;
    int64_t until;
    struct signature proof;
    int64_t asked_at;
    struct link link; /* the pin and the first ACT_HINTS_MAX hints */
    struct url url;
    char relay_operator[ACT_OPERATOR_SIZE]; /* others' text */
    struct stewards stewards;
    struct seat seats[SIGNERS_MAX];
    size_t seat_count;
    int64_t height;
    int64_t value;
    enum param param;
    bool is_for;

    /* Of a join, each if it has one. One that `replaces` has nothing else, nor `expires`. */
    bool has_invite;       /* invite, and proof: its signature of act_invite_message() */
    bool replaces;         /* member: the author's lost key */
    struct amount opening; /* the balance that the invitation brings */
    int64_t reference;     /* the height that books it in the circle of `link` */
};

/* Judges the form, which leaves no room for free text, but neither the id nor any signature. */
MUST_USE bool act_from_event(struct act *act, const struct event *event);

/* Whether the id, the author's signature and any `proof` or offer in it all hold. */
bool act_is_signed(const struct act *act, const struct event *event);

/* The unsigned event. It is well-formed only if act_from_event() takes it. */
MUST_USE struct event *act_to_event(const struct act *act);

bool act_is_proposal(enum act_type type);

/* Whether a proposal of this type waits for change_notice_s once it has passed. */
bool act_needs_notice(enum act_type type);

/* Whether it is carried out only once the outside is ready, which the rules can't see. */
bool act_awaits_outside(enum act_type type);

/* The votes for that it needs, and whether one vote against keeps it from passing. */
size_t act_votes_needed(enum act_type type, const struct stewards *stewards);
bool act_allows_veto(enum act_type type);

/* How soon after it is signed an act must be booked. */
int64_t act_lifetime(const struct office *office);

/* For JSON and logs: as `krog heart propose` spells a proposal, such as "circle-key". */
const char *act_type_name(enum act_type type);

/* What an invitation's key signs for a join: its circle, author and opening balance. */
struct digest act_invite_message(const struct act *join);

/* What a new circle key signs, for the act that is dated `created_at` and no other. */
struct digest act_pop_message(const struct digest *circle, const struct key *key,
                              int64_t created_at);

/* Sets the type and its fields from a signed join that `replaces`. False for any other event. */
MUST_USE bool act_rekey(struct act *rekey, const struct event *request);

/* A link as a tag or a list holds it: id, genesis digest and hints. `values` has `count`. */
MUST_USE bool act_link_from_values(struct link *link, const char *const *values, size_t count);

/* Unsigned. */
MUST_USE struct event *act_found(const struct key *founder, const struct key *proposer,
                                 int64_t now);

/* Whether it is this circle's found act, signed. Gives the author of block 1. */
MUST_USE bool act_is_found(const struct event *event, const struct digest *circle,
                           struct key *proposer);

/* A join with nothing else, unsigned. */
MUST_USE struct event *act_join(const struct digest *circle, const struct key *applicant,
                                int64_t now);

/* Whether its author asks to join this circle, whatever other tags it has. Checks no signature. */
bool act_is_join(const struct event *event, const struct digest *circle);

/* Returned by value, and lasts until the end of the statement. */
struct waiting_code {
    char text[8];
};

/* Such as "482-913": an applicant reads it to whoever admits, who finds it on the waiting list. */
struct waiting_code act_waiting_code(const struct digest *circle, const struct key *applicant);
