/* Finding the member, proposal or project that someone has typed. It must fit only one. */
#pragma once

#include "wallet/heart/reading.h"

enum {
    START_MIN = 4 /* characters of a key or an id */
};

/* A key, a link, a contact, words of a name, or the start of a key. Only that last reads it all. */
MUST_USE bool member_from_typed(struct key *key, struct wallet *wallet, const char *typed,
                                struct patience patience, struct error *error);

/* The start of an id. */
MUST_USE bool proposal_from_typed(struct heart_proposal *proposal, const struct heart *heart,
                                  const char *typed, struct error *error);

/* Whether the text has START_MIN characters or more, and the hex starts with them. */
bool is_start_of(const char *typed, const char *hex);
