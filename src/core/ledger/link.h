/* Links to a circle, to a member, and to a request for payment. */
#pragma once

#include "core/ledger/amount.h"
#include "core/nostr/url.h"
#include "core/nostr/values.h"

struct note;
struct office;

enum {
    LINK_HINTS_MAX = 8,
    LINK_PASTE_MAX = 65536,
    MEMO_SIZE = 512,
    INVITE_SIZE = 16,
    INVITE_NAME_SIZE = 128
};

/* Ties a payment to a request: 16 to 32 hex characters, or empty for none. */
struct ref {
    char text[33];
};

/* `text` may be NULL, which fails. */
MUST_USE bool ref_parse(struct ref *ref, const char *text);

struct invite {
    uint8_t bytes[INVITE_SIZE];  /* its token */
    struct amount opening;       /* the balance that it says its user starts with */
    char name[INVITE_NAME_SIZE]; /* that it suggests for them, safe to show; or empty */
};

struct link {
    struct pin pin;
    struct url hints[LINK_HINTS_MAX];
    size_t hint_count;
    bool has_invite;
    struct invite invite;

    bool has_receiver; /* an lb:pay link, which alone has the rest */
    struct key receiver;
    struct amount amount; /* or 0 */
    struct ref ref;
    int64_t expires;      /* or 0 */
    char memo[MEMO_SIZE]; /* safe to show */
};

/* Finds the one link in pasted text. An invitation and a request in its circle count as one. */
MUST_USE bool link_parse(struct link *link, const char *text, bool allow_local,
                         struct error *error);

/* Whether the text is meant as a link, even a damaged one. */
bool link_is_meant(const char *text);

MUST_USE char *link_text(const struct link *link);

/* The link's circle and hints alone. */
struct link link_to_circle(const struct link *link);

/* The same with a receiver: no request's amount or ref comes along. */
struct link link_to_member(const struct link *circle, const struct key *receiver);

/* The circle with the first `most` of this office's relays as its hints. */
struct link link_of_office(const struct office *office, size_t most);

/* The receiver that a note names. Within a circle it has neither hints nor a genesis. */
struct link link_of_note(const struct note *note);
