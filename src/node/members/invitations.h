/*
 * Links that admit one person each, and the old balances that imported ones carry.
 *
 * An old balance comes over in the block of the join, by an `opening` that the member signs. For a
 * wallet that doesn't sign one it comes by payments with the clearing member: see clearing.h.
 */
#pragma once

#include "core/wire/api.h"
#include "formats/member_sheet.h"
#include "store/db.h"

enum {
    INVITATION_DAYS = 90,
    INVITATION_DAYS_MAX = 3650
};

struct invitation {
    struct invite token;
    struct key key;              /* which follows from the token, and names it in public */
    char name[MEMBER_TEXT_SIZE]; /* these three are safe to show */
    char email[MEMBER_TEXT_SIZE];
    char phone[MEMBER_TEXT_SIZE];
    bool has_limit;
    struct amount limit;
    int64_t expires;
    bool is_withdrawn;
    bool is_used;
    struct key member;

    bool is_imported; /* which alone has the rest */
    int64_t import;   /* the same for the rows of one file */
    struct amount balance;
    struct amount remaining; /* of the balance: owed to them if above 0, and by them if below */
    struct ref ref;
};

enum invitation_state invitation_state(const struct invitation *invitation, int64_t now);

/* Whether part of its balance has come over, or it is used: then it can't change or expire. */
bool invitation_is_begun(const struct invitation *invitation);

/* Gives it a new token, and a ref if it is imported, and stores it as unused. */
void invitation_issue(struct db *db, struct invitation *invitation);

/* Stores one from the register. A use or a withdrawal that is known here stands. */
void invitation_merge(struct db *db, const struct invitation *invitation);

/* From the commit on it isn't honoured. ERRAND_WITHDRAW then tells the ledger. */
void invitation_withdraw(struct db *db, const struct key *key);

/* Stores its e-mail address and phone number, if they have changed. */
void invitation_set_contact(struct db *db, const struct invitation *invitation);

/* Takes over what the ledger says of it. */
void invitation_follow_ledger(struct db *db, const struct key *key);

MUST_USE bool invitation_find(struct db *db, const struct key *key, struct invitation *invitation);

/* The same by its name or its link, among those that aren't withdrawn. */
MUST_USE bool invitation_find_typed(struct db *db, const char *typed, struct invitation *invitation,
                                    struct error *error);

/* All of them, or those that the register lacks: the oldest first, for the caller to free. */
MUST_USE struct invitation *invitations_recall(struct db *db, size_t *count);
MUST_USE struct invitation *invitations_unregistered(struct db *db, size_t *count);

/* The keys of those that are withdrawn, but not yet in the ledger. The caller frees them. */
MUST_USE struct key *invitations_to_withdraw(struct db *db, size_t *count);

struct link invitation_link(const struct invitation *invitation, const struct office *office);

/* A request to pay the clearing member. False unless they still owe something. */
MUST_USE bool invitation_request(struct link *request, const struct invitation *invitation,
                                 struct db *db, const struct office *office);
