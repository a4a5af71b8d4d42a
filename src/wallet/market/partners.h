/* The circles that the home's circle trades with, and finding people in all of them. */
#pragma once

#include "wallet/people/people.h"

enum {
    PARTNERS_READ_MAX = 200
};

struct link_list {
    struct link *items;
    size_t count;
};

void link_list_clear(struct link_list *list);

/* Asks which partners the circle has now: its Heart's, or else those on its signpost. */
MUST_USE bool partners_learn(struct wallet *wallet, struct patience patience, struct error *error);

/* Adds those last learnt, those of contacts, and those that payments have crossed to. */
void partners_list(struct wallet *wallet, struct link_list *list);

/*
 * Fills an empty list with those whose public names match, in the home's circle and then in its
 * partners. It fails as members_search() does, but only by ERROR_INCOMPLETE for a partner's sake.
 * Offline it lists whom the home knows.
 */
MUST_USE bool partners_find(struct wallet *wallet, const char *typed, struct patience patience,
                            struct person_list *found, struct error *error);

/* The address of the one other member whose public name matches. Several are ERROR_BAD_KEY. */
MUST_USE bool partners_find_one(struct wallet *wallet, const char *typed, struct patience patience,
                                struct link *to, struct error *error);

/* A key, a link, a contact, or else that one member. */
MUST_USE bool partners_address(struct wallet *wallet, const char *typed, struct patience patience,
                               struct link *to, struct error *error);
