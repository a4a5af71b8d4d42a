/* Whom a key stands for, by this home's contacts and by the members' names that it has verified. */
#pragma once

#include "core/nostr/profile.h"
#include "wallet/home/wallet.h"
#include "wallet/text/phrase.h"

enum {
    PERSON_NAME_SIZE = 256,
    PEOPLE_LISTED_MAX = 50
};

/* A plain value, whose texts are safe to show. */
struct person {
    struct digest circle;
    struct key key;
    bool is_contact;
    char name[PERSON_NAME_SIZE];     /* the contact's, else the attested one; or empty */
    char attested[PERSON_NAME_SIZE]; /* what they call themselves, or empty */
    char former[PERSON_NAME_SIZE];   /* what a contact was called when saved, if that has changed */
    bool has_namesake;               /* another key goes by a name that looks the same */
};

struct person_list {
    struct person *items;
    size_t count;
};

void person_list_clear(struct person_list *list);

/* None of these needs the network, and failures are the database's. */

struct person person_recall(struct wallet *wallet, const struct digest *circle,
                            const struct key *key);

/* The name alone, which is quicker. */
struct phrase person_name(struct wallet *wallet, const struct digest *circle,
                          const struct account *account);

/* The name with a short fingerprint, or else the fingerprint. */
struct phrase person_label(const struct person *person);

/* What a review must say of them, in whole sentences; and two words of it for a list, or "". */
struct phrases person_warnings(const struct person *person);
const char *person_caution(const struct person *person);

/* The circle that a key is known to be in, by preference and by default the home's own. */
struct digest person_circle(struct wallet *wallet, const struct key *key);
struct person person_by_key(struct wallet *wallet, const struct key *key);

/* The newest stored office of any circle, or NULL. It lasts as long as the wallet's readers. */
const struct office *circle_known_office(struct wallet *wallet, const struct digest *circle);

/* A circle's name if the home knows it, or else the start of its id. */
struct phrase circle_label(struct wallet *wallet, const struct digest *circle);

/* The link by which they are paid. ERROR_BAD_LINK if the home knows no way to their circle. */
MUST_USE bool person_address(struct wallet *wallet, const struct digest *circle,
                             const struct key *key, struct link *link, struct error *error);

/*
 * Fills an empty list with those, of any circle, who have a word that starts with each typed one:
 * contacts first, then whom the home has dealt with lately. The home's own key is left out, and
 * with nothing typed so is a stranger whom only a signpost names, such as the clearing account.
 */
void people_match(struct wallet *wallet, const char *typed, struct person_list *list);

/* The same among one circle's verified names alone, the home's own included. */
void people_match_members(struct wallet *wallet, const struct digest *circle, const char *typed,
                          struct person_list *list);
