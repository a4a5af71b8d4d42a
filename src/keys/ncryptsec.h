/* A secret key under a passphrase, as NIP-49 writes it. */
#pragma once

#include "keys/signer.h"

/* The cost of scrypt, as log_n: it takes 2^log_n KB of memory. */
enum {
    SCRYPT_COST = 16,
    SCRYPT_COST_MAX = 20
};

enum {
    NCRYPTSEC_SIZE = 163
};

#define NCRYPTSEC_PREFIX "ncryptsec"

struct ncryptsec {
    char text[NCRYPTSEC_SIZE];
};

/* Judges the form, and refuses a cost above SCRYPT_COST_MAX. `text` may be NULL, which fails. */
MUST_USE bool ncryptsec_parse(struct ncryptsec *locked, const char *text, struct error *error);

MUST_USE bool ncryptsec_lock(struct ncryptsec *locked, const struct signer *signer,
                             const struct secret *passphrase, struct error *error);

/* NULL with ERROR_WRONG_PASSPHRASE, or with ERROR_SYSTEM if scrypt lacks memory. */
MUST_USE struct signer *ncryptsec_unlock(const struct ncryptsec *locked,
                                         const struct secret *passphrase, struct error *error);
