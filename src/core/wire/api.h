/* The node's API: every request and answer, read and written. Nothing in them is proven. */
#pragma once

#include "core/ledger/link.h"
#include "core/ledger/proof.h"
#include "core/ledger/refusal.h"
#include "core/wire/home_record.h"

enum {
    API_BODY_MAX = 65536,
    API_PROOF_HEIGHTS = 1024,
    API_APPLICANTS_MAX = 25 /* in one answer */
};

enum api_status {
    API_OK = 200,
    API_ACCEPTED = 202,
    API_REFUSED = 400,
    API_GONE = 410,
    API_BUSY = 429,
};

enum api_call {
    API_PROOF, /* the one GET */
    API_NOTE,
    API_QUOTE,
    API_ACT,
    API_ATTEST,
    API_LEG,
    API_PENDING,
    API_PARTNER,
};

/* Which of a governed circle's applicants are asked for, the newest first. */
struct api_search {
    char find[2 * KEY_SIZE + 1]; /* a key in hex, a waiting code, or empty for all */
    int64_t skip;
};

struct api_applicant {
    struct event *act; /* their join, unchecked */
    bool has_invite;   /* they brought an invitation that wasn't honoured, as the node claims */
    struct key invite;
};

struct api_applicants {
    struct api_applicant *items;
    size_t count;
    bool has_more;
};

void api_applicants_clear(struct api_applicants *applicants);

/* To write one, borrow what it points to and don't clear it. */
struct api_request {
    enum api_call call;
    struct account account;    /* of proof */
    int64_t height;            /* of proof and leg */
    const struct event *event; /* the note of note and leg, the act, or the profile of attest */
    struct currency from;      /* of quote */
    bool has_invite;           /* of act, from a wallet that doesn't sign with the token */
    struct invite invite;
    const char *link; /* of leg: the payer's circle, for link_parse() */
    struct api_search search;
    struct digest circle; /* of partner */
};

void api_request_clear(struct api_request *request);

/* What follows the mirror's `api`, such as "/note" or "/proof?acct=…". The caller frees both. */
MUST_USE char *api_request_path(const struct api_request *request);
MUST_USE char *api_request_body(const struct api_request *request); /* NULL for a GET */

/* False for a bad_request; clear it either way. `path` has its query, and may have a prefix. */
MUST_USE bool api_request_parse(struct api_request *request, bool is_post, const char *path,
                                const char *body, size_t length);

enum invitation_state {
    INVITATION_OPEN,
    INVITATION_USED,
    INVITATION_WITHDRAWN,
    INVITATION_EXPIRED,
    INVITATION_UNKNOWN,
};

/* As JSON spells it. A name that is NULL or none of these reads as INVITATION_OPEN. */
const char *invitation_state_name(enum invitation_state state);
enum invitation_state invitation_state_from_name(const char *name);

enum api_answer_type {
    ANSWER_NONE, /* unreadable, or not one to this call */
    ANSWER_REFUSAL,
    ANSWER_BOOKED, /* to note, act and leg */
    ANSWER_WAITING,
    ANSWER_OPENING, /* to an act that signs another opening balance than its invitation has */
    ANSWER_PROOF,
    ANSWER_QUOTE,
    ANSWER_ATTESTATION,
    ANSWER_APPLICANTS,
    ANSWER_PARTNER,
};

/* To write one, borrow what it points to and don't clear it. */
struct api_answer {
    enum api_answer_type type;
    enum error_code refusal;
    enum refusal why; /* of an act, if the node says */
    int64_t height;   /* of a booking, and of a refusal as duplicate */
    struct digest digest;
    bool final;                     /* as the node claims */
    const char *relays[RELAYS_MAX]; /* that hold the booking: written, but never read */
    size_t relay_count;
    enum invitation_state invitation; /* why an act's invitation wasn't honoured */
    struct amount opening;
    const struct proof *proof;
    const struct event *quote;
    struct attestation attestation;
    struct api_applicants applicants;
    const char *link; /* of a partner, for link_parse() */
};

void api_answer_clear(struct api_answer *answer);

enum api_status api_answer_status(const struct api_answer *answer);
MUST_USE char *api_answer_body(const struct api_answer *answer);
MUST_USE struct api_answer api_answer_parse(enum api_call call, int status, const char *body,
                                            size_t length);
