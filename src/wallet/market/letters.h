/* The messages that were opened or written here. No network; failures are the database's. */
#pragma once

#include "core/wire/letter.h"
#include "wallet/history/history.h"

/* In SQL, of a row of `letters`: the other is a member here or in a partner, a contact, or
 * answered. */
#define LETTER_IS_FAMILIAR                                                               \
    "(EXISTS (SELECT 1 FROM roll WHERE account = other AND is_member)"                   \
    " OR other IN (SELECT account FROM contacts) OR other IN (SELECT other FROM letters" \
    " WHERE author = ?1))"
#define LETTER_IS_WELCOME "other NOT IN blocked AND " LETTER_IS_FAMILIAR

/* Starts as `{0}`. */
struct kept_letter {
    struct letter letter;
    struct key other;
    bool is_mine;
    bool is_read;
    bool is_waiting; /* written here, and on no relay yet */
    bool is_bill;
};

void kept_letter_clear(struct kept_letter *kept);

/* Its `has_note` holds only if the stored ledger shows that its author signed that note. */
MUST_USE bool letter_load(struct wallet *wallet, int64_t number, struct kept_letter *kept);

/* Who wrote it to whom and when, and what else is to be said of it. */
struct phrase letter_heading(struct wallet *wallet, const struct kept_letter *kept);

/* Fills an empty list, oldest first: with one key, or else all that are welcome or strangers'. */
void letters_list(struct wallet *wallet, const struct key *with, bool of_strangers,
                  struct numbers *list);

void letters_mark_read(struct wallet *wallet, const struct numbers *list);

struct correspondent {
    struct key key;
    int64_t last; /* the number of the newest message */
    size_t unread;
};

struct correspondents {
    struct correspondent *items;
    size_t count;
};

void correspondents_clear(struct correspondents *list);

/* Fills an empty list, with the latest first. */
void correspondents_list(struct wallet *wallet, bool strangers, struct correspondents *list);

/* A blocked key's messages are kept, and shown only to whoever asks for that key's. */
void letters_block(struct wallet *wallet, const struct key *key, bool is_blocked);
bool letters_are_blocked(struct wallet *wallet, const struct key *key);
