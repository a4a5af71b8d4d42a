/* OpenSSL's newer EVP calls load providers at the first hash, and allocate at each. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "core/nostr/values.h"

#include "base/hex.h"

#include <openssl/sha.h>
#include <secp256k1_schnorrsig.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    SCOPE_BYTES = 8,
    FINGERPRINT_GROUP = 4
};

_Static_assert(sizeof(secp256k1_xonly_pubkey) == sizeof((struct verifier){0}.parsed),
               "a verifier holds a parsed key");

bool key_equal(const struct key *a, const struct key *b)
{
    return memcmp(a->bytes, b->bytes, KEY_SIZE) == 0;
}

bool digest_equal(const struct digest *a, const struct digest *b)
{
    return memcmp(a->bytes, b->bytes, DIGEST_SIZE) == 0;
}

bool salt_equal(const struct salt *a, const struct salt *b)
{
    return memcmp(a->bytes, b->bytes, SALT_SIZE) == 0;
}

bool pin_equal(const struct pin *a, const struct pin *b)
{
    return digest_equal(&a->id, &b->id) && digest_equal(&a->genesis, &b->genesis);
}

bool key_from_hex(struct key *key, const char *text)
{
    return hex_decode(key->bytes, KEY_SIZE, text);
}

bool digest_from_hex(struct digest *digest, const char *text)
{
    return hex_decode(digest->bytes, DIGEST_SIZE, text);
}

bool signature_from_hex(struct signature *signature, const char *text)
{
    return hex_decode(signature->bytes, SIGNATURE_SIZE, text);
}

static struct hex_text hex_of(const uint8_t *bytes, size_t length)
{
    struct hex_text hex;
    hex_encode(hex.text, bytes, length);
    return hex;
}

struct hex_text key_hex(const struct key *key)
{
    return hex_of(key->bytes, KEY_SIZE);
}

struct hex_text digest_hex(const struct digest *digest)
{
    return hex_of(digest->bytes, DIGEST_SIZE);
}

struct hex_text scope_hex(const struct digest *circle)
{
    return hex_of(circle->bytes, SCOPE_BYTES);
}

struct signature_text signature_hex(const struct signature *signature)
{
    struct signature_text hex;
    hex_encode(hex.text, signature->bytes, SIGNATURE_SIZE);
    return hex;
}

struct hex_text key_fingerprint(const struct key *key)
{
    struct hex_text hex = key_hex(key);
    struct hex_text fingerprint;
    snprintf(fingerprint.text, sizeof fingerprint.text, "%.4s %.4s … %.4s", hex.text,
             hex.text + FINGERPRINT_GROUP, hex.text + strlen(hex.text) - FINGERPRINT_GROUP);
    return fingerprint;
}

struct digest digest_of(const void *bytes, size_t length)
{
    SHA256_CTX hash;
    SHA256_Init(&hash);
    SHA256_Update(&hash, bytes, length);
    struct digest digest;
    SHA256_Final(digest.bytes, &hash);
    return digest;
}

struct digest digest_of_fields(const char *first, ...)
{
    SHA256_CTX hash;
    SHA256_Init(&hash);
    SHA256_Update(&hash, first, strlen(first));
    va_list fields;
    va_start(fields, first);
    for (const char *field; (field = va_arg(fields, const char *));) {
        SHA256_Update(&hash, "|", 1);
        SHA256_Update(&hash, field, strlen(field));
    }
    va_end(fields);
    struct digest digest;
    SHA256_Final(digest.bytes, &hash);
    return digest;
}

struct verifier verifier_of(const struct key *key)
{
    secp256k1_xonly_pubkey parsed;
    struct verifier verifier = {
        .valid = secp256k1_xonly_pubkey_parse(secp256k1_context_static, &parsed, key->bytes)};
    memcpy(verifier.parsed, &parsed, sizeof parsed);
    return verifier;
}

bool verifier_accepts(const struct verifier *verifier, const struct signature *signature,
                      const struct digest *message)
{
    secp256k1_xonly_pubkey parsed;
    memcpy(&parsed, verifier->parsed, sizeof parsed);
    return verifier->valid &&
           secp256k1_schnorrsig_verify(secp256k1_context_static, signature->bytes, message->bytes,
                                       DIGEST_SIZE, &parsed);
}

bool signature_holds(const struct signature *signature, const struct key *key,
                     const struct digest *message)
{
    struct verifier verifier = verifier_of(key);
    return verifier_accepts(&verifier, signature, message);
}
