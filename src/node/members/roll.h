/* The operator's lists of members and applicants. Names stay in them, off the ledger. */
#pragma once

#include "core/ledger/act.h"
#include "node/ledger/books.h"
#include "node/members/invitations.h"

enum {
    ROLL_NAME_SIZE = 256
};

struct member {
    struct key key;
    struct line line;
    char name[ROLL_NAME_SIZE]; /* of their invitation, or empty */
    bool is_clearing;
};

/* Each list is for the caller to free. This one has former members too, by key. */
MUST_USE struct member *roll_members(struct db *db, size_t *count);

/* What every account holds together, which must be 0, and how many are members now. */
struct amount roll_sum(struct db *db, size_t *members);

/* Brings the operator's lists up to an entry that books_index() has just taken. */
void roll_heed_entry(struct db *db, const struct entry *entry);

struct application {
    struct key key;
    int64_t at;
    const struct event *act;  /* or NULL */
    const struct key *invite; /* one that wasn't honoured, or NULL */
};

/* Puts it on the waiting list, and gives whether the key is new there. */
bool roll_apply(struct db *db, const struct digest *circle, const struct application *application);

/* Fills an empty page with those who wait with a well-formed act. */
void roll_page(struct db *db, const struct api_search *search, struct api_applicants *page);

struct applicant {
    struct key key;
    struct waiting_code code;
    int64_t asked_at;
};

MUST_USE struct applicant *roll_applicants(struct db *db, const struct digest *circle,
                                           size_t *count);

/* The used or dead invitation that an applicant brought, if they did. */
struct invitation;
MUST_USE bool roll_brought(struct db *db, const struct key *applicant,
                           struct invitation *invitation);

/* Takes a key, or the code of exactly one applicant. */
MUST_USE bool roll_find_applicant(struct db *db, const struct digest *circle, const char *typed,
                                  struct key *key, struct error *error);
