/* The history in a few bytes an entry, so that searching it keeps up with typing. */
#pragma once

#include "wallet/history.h"

enum sieve {
    SIEVE_ALL,
    SIEVE_IN,
    SIEVE_OUT,
    SIEVE_ABROAD,
    SIEVE_UNSIGNED,
    SIEVE_COUNT
};

const char *sieve_phrase(enum sieve sieve);

/* Starts as `{0}`. It may be handed to another thread. */
struct catalog {
    struct card *cards; /* newest first */
    size_t count;
    size_t unsigned_count;
};

void catalog_clear(struct catalog *catalog);

/* Replaces what it holds with the newest `limit` entries. Failures are the database's. */
void catalog_load(struct catalog *catalog, struct wallet *wallet, size_t limit);

/*
 * Fills an empty list with the numbers of the matches, newest first. `typed` is part of a name or
 * a memo, an amount, a period, #number, or the start of a key, a note or a ref; or empty for all.
 */
void catalog_search(const struct catalog *catalog, struct wallet *wallet, const char *typed,
                    enum sieve sieve, struct numbers *found);
