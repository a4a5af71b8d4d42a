#include "keys/derived.h"

#include "base/hex.h"
#include "base/memory.h"
#include "keys/guarded.h"

#include <sodium.h>
#include <string.h>

enum {
    NONCE_SIZE = crypto_secretbox_NONCEBYTES,
    OVERHEAD = NONCE_SIZE + crypto_secretbox_MACBYTES,
    BASE64 = sodium_base64_VARIANT_ORIGINAL
};

struct signer *signer_of_invite(const struct digest *circle, const struct invite *invite)
{
    struct hex_text token;
    hex_encode(token.text, invite->bytes, INVITE_SIZE);
    struct digest secret =
        digest_of_fields("lb-invite/3", digest_hex(circle).text, token.text, NULL);
    struct signer *signer = signer_from_bytes(secret.bytes);
    sodium_memzero(&secret, sizeof secret);
    sodium_memzero(&token, sizeof token);
    if (!signer) /* one digest in 2^127 */
        fatal(error_text(ERROR_SYSTEM));
    return signer;
}

struct key invite_key(const struct digest *circle, const struct invite *invite)
{
    OWNED(signer) *signer = signer_of_invite(circle, invite);
    return *signer_key(signer);
}

struct signer *signer_copy(const struct signer *signer)
{
    return signer_from_bytes(signer_bytes(signer));
}

static uint8_t *encryption_key(const struct signer *signer)
{
    uint8_t *key = guarded_new(crypto_secretbox_KEYBYTES);
    crypto_kdf_derive_from_key(key, crypto_secretbox_KEYBYTES, 1, "krogself", signer_bytes(signer));
    return key;
}

char *signer_encrypt(const struct signer *signer, const char *text)
{
    GUARDED uint8_t *key = encryption_key(signer);
    size_t length = strlen(text);
    AUTO_FREE uint8_t *box = xmalloc(OVERHEAD + length);
    randombytes_buf(box, NONCE_SIZE);
    crypto_secretbox_easy(box + NONCE_SIZE, (const uint8_t *)text, length, box, key);
    size_t size = sodium_base64_encoded_len(OVERHEAD + length, BASE64);
    return sodium_bin2base64(xmalloc(size), size, box, OVERHEAD + length, BASE64);
}

char *signer_decrypt(const struct signer *signer, const char *encrypted)
{
    GUARDED uint8_t *key = encryption_key(signer);
    size_t most = strlen(encrypted);
    size_t length;
    AUTO_FREE uint8_t *box = xmalloc(most + 1);
    AUTO_FREE char *text = xcalloc(most + 1, 1);
    bool holds = sodium_base642bin(box, most, encrypted, most, NULL, &length, NULL, BASE64) == 0 &&
                 length >= OVERHEAD &&
                 crypto_secretbox_open_easy((uint8_t *)text, box + NONCE_SIZE, length - NONCE_SIZE,
                                            box, key) == 0;
    return holds ? TAKE(text) : NULL;
}
