/* The protocol's fixed-size values. Every `text` is lower-case hex, or NULL, which fails. */
#pragma once

#include "base/lang.h"

enum {
    KEY_SIZE = 32,
    DIGEST_SIZE = 32,
    SIGNATURE_SIZE = 64,
    SALT_SIZE = 16
};

/* An x-only public key. */
struct key {
    uint8_t bytes[KEY_SIZE];
};

/* A SHA-256: an event's id, a circle's id, a block's digest or a root. */
struct digest {
    uint8_t bytes[DIGEST_SIZE];
};

struct signature {
    uint8_t bytes[SIGNATURE_SIZE];
};

/* Names a payment. */
struct salt {
    uint8_t bytes[SALT_SIZE];
};

/* What a link pins, and what everything else is checked against. */
struct pin {
    struct digest id;
    struct digest genesis;
};

/* Returned by value, so `key_hex(&key).text` lasts until the end of the statement. */
struct hex_text {
    char text[2 * DIGEST_SIZE + 1];
};

bool key_equal(const struct key *a, const struct key *b);
bool digest_equal(const struct digest *a, const struct digest *b);
bool salt_equal(const struct salt *a, const struct salt *b);
bool pin_equal(const struct pin *a, const struct pin *b);

MUST_USE bool key_from_hex(struct key *key, const char *text);
MUST_USE bool digest_from_hex(struct digest *digest, const char *text);

struct hex_text key_hex(const struct key *key);
struct hex_text digest_hex(const struct digest *digest);

/* The first 16 characters of a circle's id. */
struct hex_text scope_hex(const struct digest *circle);

/* Enough of a key to tell people apart, as in "9f3c 11ab … 70d2". */
struct hex_text key_fingerprint(const struct key *key);

struct digest digest_of(const void *bytes, size_t length);

/* The digest of these texts with "|" between them, as the protocol's signed messages are made. */
struct digest digest_of_fields(const char *first, ...) ENDS_WITH_NULL;

/* BIP-340. */
bool signature_holds(const struct signature *signature, const struct key *key,
                     const struct digest *message);

/* A key that is parsed once, to check many signatures. */
struct verifier {
    uint8_t parsed[2 * KEY_SIZE];
    bool valid;
};

struct verifier verifier_of(const struct key *key);
bool verifier_accepts(const struct verifier *verifier, const struct signature *signature,
                      const struct digest *message);

/* A signature as a tag holds it. */
struct signature_text {
    char text[2 * SIGNATURE_SIZE + 1];
};

MUST_USE bool signature_from_hex(struct signature *signature, const char *text);
struct signature_text signature_hex(const struct signature *signature);
