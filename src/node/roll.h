/* The operator's lists: members, applicants and invitations. Names stay in them, off the ledger. */
#pragma once

#include "core/act.h"
#include "node/books.h"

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

struct applicant {
    struct key key;
    struct waiting_code code;
    int64_t asked_at;
};

MUST_USE struct applicant *roll_applicants(struct db *db, const struct digest *circle,
                                           size_t *count);

/* Takes a key, or the code of exactly one applicant. */
MUST_USE bool roll_find_applicant(struct db *db, const struct digest *circle, const char *typed,
                                  struct key *key, struct error *error);

struct invitation {
    struct invite token;
    char name[ROLL_NAME_SIZE]; /* safe to show */
    bool has_limit;
    struct amount limit;
    bool is_used;
    struct key member;

    bool is_imported; /* which alone has the rest */
    struct amount balance;
    struct amount remaining; /* of the balance: owed to them if above 0, and by them if below */
    struct ref ref;
};

/* Gives it a token, and a ref if it is imported, and stores it. */
void roll_invite(struct db *db, struct invitation *invitation);

MUST_USE struct invitation *roll_invitations(struct db *db, size_t *count);

struct link invitation_link(const struct invitation *invitation, const struct office *office);

/* False unless they still owe the clearing member something. */
MUST_USE bool invitation_request(struct link *request, const struct invitation *invitation,
                                 struct db *db, const struct office *office);
