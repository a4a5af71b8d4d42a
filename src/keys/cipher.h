/* Encryption under a passphrase, as NIP-49 does it. Only this folder includes this file. */
#pragma once

#include "keys/secret.h"

enum {
    CIPHER_SALT_SIZE = 16,
    CIPHER_NONCE_SIZE = 24,
    CIPHER_TAG_SIZE = 16
};

/* What precedes the encrypted bytes, in this order. */
struct cipher_header {
    uint8_t version;
    uint8_t cost;
    uint8_t salt[CIPHER_SALT_SIZE];
    uint8_t nonce[CIPHER_NONCE_SIZE];
    uint8_t remark; /* not encrypted, but it can't be changed */
};

/* One with SCRYPT_COST, and a new salt and nonce. */
struct cipher_header cipher_header_new(uint8_t version, uint8_t remark);

/* Refuses a cost that would take more time and memory than SCRYPT_COST_MAX. */
MUST_USE bool cipher_is_affordable(const struct cipher_header *header, struct error *error);

/* `length` counts the plain bytes. There are CIPHER_TAG_SIZE more of the encrypted ones. */
MUST_USE bool cipher_encrypt(uint8_t *encrypted, const uint8_t *plain, size_t length,
                             const struct cipher_header *header, const struct secret *passphrase,
                             struct error *error);
MUST_USE bool cipher_decrypt(uint8_t *plain, const uint8_t *encrypted, size_t length,
                             const struct cipher_header *header, const struct secret *passphrase,
                             struct error *error);
