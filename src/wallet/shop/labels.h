/*
 * What one home of a key knows about its entries, as a file for another: requests, matches, labels
 * and categories. It holds no secret, and nothing that could send money anywhere.
 */
#pragma once

#include "wallet/home/wallet.h"
#include "wallet/text/phrase.h"

enum {
    LABELS_SIZE_MAX = 64 << 20
};

/* Writes the file, in the place of none but an earlier one of this key. `count` is its records. */
MUST_USE bool labels_save(struct wallet *wallet, const char *path, size_t *count,
                          struct error *error);

/* Takes in all that the home lacks, or nothing. Where both have a word, the home's stays. */
MUST_USE bool labels_take(struct wallet *wallet, const struct buf *file, size_t *count,
                          struct error *error);
MUST_USE bool labels_load(struct wallet *wallet, const char *path, size_t *count,
                          struct error *error);

struct phrase labels_taken_phrase(size_t count);
