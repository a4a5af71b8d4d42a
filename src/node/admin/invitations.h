/* Links that admit one person each, and the old balances that imported ones carry. */
#pragma once

#include "node/admin/roll.h"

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
void invitation_store(struct db *db, struct invitation *invitation);

/* All of them, the oldest first, for the caller to free. */
MUST_USE struct invitation *invitations_recall(struct db *db, size_t *count);

struct link invitation_link(const struct invitation *invitation, const struct office *office);

/* False unless they still owe the clearing member something. */
MUST_USE bool invitation_request(struct link *request, const struct invitation *invitation,
                                 struct db *db, const struct office *office);
