/* What a member says of themselves, and what the ledger proves of them. */
#pragma once

#include "wallet/people/people.h"
#include "wallet/text/summary.h"

/* A plain value, as last fetched. */
struct portrait {
    char about[PROFILE_ABOUT_SIZE]; /* safe to show */
    int64_t height;                 /* that the rest is proven against, or 0 if it never was */
    bool is_member;
    struct amount balance;
    struct currency currency;
    int64_t since; /* or 0 */
    size_t payers;
    bool is_whole; /* else more may have paid them */
};

struct portrait portrait_recall(struct wallet *wallet, const struct digest *circle,
                                const struct key *key);

/* Asks for the name of the link's receiver, and proves the rest. */
MUST_USE bool portrait_fetch(struct wallet *wallet, const struct link *of, struct patience patience,
                             struct error *error);

/* Adds the lines on what is proven. */
void summary_add_portrait(struct summary *summary, const struct portrait *portrait,
                          bool with_balance);
