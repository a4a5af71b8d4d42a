#include "keys/nip44.h"

#include "base/memory.h"
#include "keys/guarded.h"

#include <limits.h>
#include <openssl/core_names.h>
#include <openssl/kdf.h>
#include <openssl/params.h>
#include <secp256k1_ecdh.h>
#include <sodium.h>
#include <string.h>

enum {
    FORMAT_VERSION = 2,
    NONCE_SIZE = 32,
    MAC_SIZE = crypto_auth_hmacsha256_BYTES,
    LENGTH_SIZE = 2,
    HEAD_SIZE = 1 + NONCE_SIZE,
    OVERHEAD = HEAD_SIZE + LENGTH_SIZE + MAC_SIZE,
    CHUNK_MIN = 32,
    CHUNKS_A_DOUBLING = 8,
    PAYLOAD_MAX = 87472,
    BASE64 = sodium_base64_VARIANT_ORIGINAL
};

struct conversation {
    const struct signer *signer;
    EVP_KDF_CTX *hkdf;
    bool has_other;
    struct key other;
    uint8_t shared[KEY_SIZE];
    uint8_t key[KEY_SIZE];
    struct {
        uint8_t cipher[crypto_stream_chacha20_ietf_KEYBYTES];
        uint8_t nonce[crypto_stream_chacha20_ietf_NONCEBYTES];
        uint8_t mac[crypto_auth_hmacsha256_KEYBYTES];
    } once;
};

struct conversation *conversation_new(const struct signer *signer)
{
    struct conversation *conversation = guarded_new(sizeof *conversation);
    EVP_KDF *hkdf = EVP_KDF_fetch(NULL, OSSL_KDF_NAME_HKDF, NULL);
    conversation->signer = signer;
    conversation->hkdf = hkdf ? EVP_KDF_CTX_new(hkdf) : NULL;
    EVP_KDF_free(hkdf);
    if (!conversation->hkdf)
        fatal(error_text(ERROR_SYSTEM));
    return conversation;
}

void conversation_free(struct conversation *conversation)
{
    EVP_KDF_CTX_free(conversation->hkdf);
    guarded_free(conversation);
}

/* One half of HKDF. Resetting wipes OpenSSL's copy of the key. */
static void derive(EVP_KDF_CTX *hkdf, int mode, uint8_t *key, OSSL_PARAM with, void *out,
                   size_t size)
{
    char digest[] = "SHA256";
    OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, digest, 0),
        OSSL_PARAM_construct_int(OSSL_KDF_PARAM_MODE, &mode),
        OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_KEY, key, KEY_SIZE),
        with,
        OSSL_PARAM_construct_end(),
    };
    if (EVP_KDF_derive(hkdf, out, size, parameters) != 1)
        fatal(error_text(ERROR_SYSTEM));
    EVP_KDF_CTX_reset(hkdf);
}

static int copy_x(unsigned char *out, const unsigned char *x, const unsigned char *y, void *data)
{
    (void)y;
    (void)data;
    memcpy(out, x, KEY_SIZE);
    return 1;
}

static bool turn_to(struct conversation *conversation, const struct key *other)
{
    if (conversation->has_other && key_equal(other, &conversation->other))
        return true;
    uint8_t compressed[1 + KEY_SIZE] = {SECP256K1_TAG_PUBKEY_EVEN};
    memcpy(compressed + 1, other->bytes, KEY_SIZE);
    secp256k1_pubkey point;
    if (!secp256k1_ec_pubkey_parse(secp256k1_context_static, &point, compressed,
                                   sizeof compressed) ||
        !secp256k1_ecdh(secp256k1_context_static, conversation->shared, &point,
                        signer_bytes(conversation->signer), copy_x, NULL))
        return false;
    char salt[] = "nip44-v2";
    derive(conversation->hkdf, EVP_KDF_HKDF_MODE_EXTRACT_ONLY, conversation->shared,
           OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_SALT, salt, strlen(salt)),
           conversation->key, KEY_SIZE);
    conversation->has_other = true;
    conversation->other = *other;
    return true;
}

static void take_nonce(struct conversation *conversation, uint8_t *nonce)
{
    derive(conversation->hkdf, EVP_KDF_HKDF_MODE_EXPAND_ONLY, conversation->key,
           OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_INFO, nonce, NONCE_SIZE),
           &conversation->once, sizeof conversation->once);
}

static size_t padded_length(size_t length)
{
    size_t chunk = CHUNK_MIN;
    while (chunk * CHUNKS_A_DOUBLING < length)
        chunk *= 2;
    return (length + chunk - 1) / chunk * chunk;
}

/* Encrypts or decrypts, in place, what lies between the nonce and the MAC. */
static void apply_cipher(const struct conversation *conversation, uint8_t *box, size_t size)
{
    crypto_stream_chacha20_ietf_xor(box + HEAD_SIZE, box + HEAD_SIZE, size - HEAD_SIZE - MAC_SIZE,
                                    conversation->once.nonce, conversation->once.cipher);
}

char *conversation_encrypt(struct conversation *conversation, const struct key *other,
                           const char *text)
{
    size_t length = strlen(text);
    if (length == 0 || length > NIP44_TEXT_MAX || !turn_to(conversation, other))
        return NULL;
    size_t size = OVERHEAD + padded_length(length);
    AUTO_FREE uint8_t *box = xcalloc(size, 1);
    box[0] = FORMAT_VERSION;
    randombytes_buf(box + 1, NONCE_SIZE);
    box[HEAD_SIZE] = (uint8_t)(length >> CHAR_BIT);
    box[HEAD_SIZE + 1] = (uint8_t)length;
    memcpy(box + HEAD_SIZE + LENGTH_SIZE, text, length + 1); /* the MAC overwrites a NUL */
    take_nonce(conversation, box + 1);
    apply_cipher(conversation, box, size);
    crypto_auth_hmacsha256(box + size - MAC_SIZE, box + 1, size - 1 - MAC_SIZE,
                           conversation->once.mac);
    size_t encoded = sodium_base64_encoded_len(size, BASE64);
    return sodium_bin2base64(xmalloc(encoded), encoded, box, size, BASE64);
}

char *conversation_decrypt(struct conversation *conversation, const struct key *other,
                           const char *payload)
{
    size_t encoded = strlen(payload);
    if (encoded > PAYLOAD_MAX)
        return NULL;
    AUTO_FREE uint8_t *box = xmalloc(encoded + 1);
    size_t size;
    if (sodium_base642bin(box, encoded, payload, encoded, NULL, &size, NULL, BASE64) != 0 ||
        size < OVERHEAD + CHUNK_MIN || box[0] != FORMAT_VERSION || !turn_to(conversation, other))
        return NULL;
    take_nonce(conversation, box + 1);
    if (crypto_auth_hmacsha256_verify(box + size - MAC_SIZE, box + 1, size - 1 - MAC_SIZE,
                                      conversation->once.mac) != 0)
        return NULL;
    apply_cipher(conversation, box, size);
    size_t length = (size_t)box[HEAD_SIZE] << CHAR_BIT | box[HEAD_SIZE + 1];
    const char *text = (const char *)box + HEAD_SIZE + LENGTH_SIZE;
    if (size != OVERHEAD + padded_length(length) || memchr(text, '\0', length))
        return NULL;
    return xstrndup(text, length);
}
