#include "keys/cipher.h"

#include "base/i18n.h"
#include "keys/guarded.h"
#include "keys/ncryptsec.h"

#include <sodium.h>
#include <utf8proc.h>

enum {
    SCRYPT_BLOCK_SIZE = 8,
    SCRYPT_PARALLELISM = 1,
    CIPHER_KEY_SIZE = 32,
    NORMAL_LENGTH_MAX = 6 * SECRET_LENGTH_MAX /* three bytes can decompose to 18 characters */
};

struct cipher_header cipher_header_new(uint8_t version, uint8_t remark)
{
    struct cipher_header header = {.version = version, .cost = SCRYPT_COST, .remark = remark};
    randombytes_buf(header.salt, sizeof header.salt);
    randombytes_buf(header.nonce, sizeof header.nonce);
    return header;
}

bool cipher_is_affordable(const struct cipher_header *header, struct error *error)
{
    if (header->cost == 0 || header->cost > SCRYPT_COST_MAX)
        return failf(error, ERROR_TOO_LARGE,
                     _("It is encrypted with a scrypt cost of %d, and Krog takes 1 to %d. Export "
                       "it again with a lower one."),
                     header->cost, SCRYPT_COST_MAX);
    return true;
}

/* Puts the passphrase's NFKC into `normal` as UTF-8. utf8proc_NFKC() would use the open heap. */
static ptrdiff_t normalise(int32_t *normal, const struct secret *passphrase)
{
    utf8proc_option_t options = UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT;
    ptrdiff_t length =
        utf8proc_decompose((const uint8_t *)passphrase->text, (ptrdiff_t)passphrase->length, normal,
                           NORMAL_LENGTH_MAX, options);
    return length < 0 || length > NORMAL_LENGTH_MAX ? -1
                                                    : utf8proc_reencode(normal, length, options);
}

static bool derive(uint8_t *key, const struct cipher_header *header,
                   const struct secret *passphrase, struct error *error)
{
    if (!cipher_is_affordable(header, error))
        return false;
    GUARDED int32_t *normal = guarded_new((NORMAL_LENGTH_MAX + 1) * sizeof *normal);
    ptrdiff_t length = normalise(normal, passphrase);
    if (length < 0 || crypto_pwhash_scryptsalsa208sha256_ll(
                          (const uint8_t *)normal, (size_t)length, header->salt,
                          sizeof header->salt, UINT64_C(1) << header->cost, SCRYPT_BLOCK_SIZE,
                          SCRYPT_PARALLELISM, key, CIPHER_KEY_SIZE) != 0)
        return fail(error, ERROR_SYSTEM);
    return true;
}

bool cipher_encrypt(uint8_t *encrypted, const uint8_t *plain, size_t length,
                    const struct cipher_header *header, const struct secret *passphrase,
                    struct error *error)
{
    GUARDED uint8_t *key = guarded_new(CIPHER_KEY_SIZE);
    if (!derive(key, header, passphrase, error))
        return false;
    crypto_aead_xchacha20poly1305_ietf_encrypt(encrypted, NULL, plain, length, &header->remark,
                                               sizeof header->remark, NULL, header->nonce, key);
    return true;
}

bool cipher_decrypt(uint8_t *plain, const uint8_t *encrypted, size_t length,
                    const struct cipher_header *header, const struct secret *passphrase,
                    struct error *error)
{
    GUARDED uint8_t *key = guarded_new(CIPHER_KEY_SIZE);
    if (!derive(key, header, passphrase, error))
        return false;
    if (crypto_aead_xchacha20poly1305_ietf_decrypt(plain, NULL, NULL, encrypted,
                                                   length + CIPHER_TAG_SIZE, &header->remark,
                                                   sizeof header->remark, header->nonce, key) != 0)
        return fail(error, ERROR_WRONG_PASSPHRASE);
    return true;
}
