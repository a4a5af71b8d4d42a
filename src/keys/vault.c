/* The magic, a cipher_header, the encrypted bytes, and a hash that tells damage from a typo. */
#include "keys/vault.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/nostr/values.h"
#include "keys/cipher.h"

#include <string.h>

#define MAGIC "krog-vault"

enum {
    VERSION_WRITTEN = 1,
    MAGIC_SIZE = sizeof MAGIC - 1,
    ENCRYPTED_START = MAGIC_SIZE + sizeof(struct cipher_header),
    OVERHEAD = ENCRYPTED_START + CIPHER_TAG_SIZE + DIGEST_SIZE
};

bool vault_lock(struct buf *out, const void *bytes, size_t length, const struct secret *passphrase,
                struct error *error)
{
    struct cipher_header header = cipher_header_new(VERSION_WRITTEN, VERSION_WRITTEN);
    size_t hashed = length + OVERHEAD - DIGEST_SIZE;
    AUTO_FREE uint8_t *file = xmalloc(hashed);
    memcpy(file, MAGIC, MAGIC_SIZE);
    memcpy(file + MAGIC_SIZE, &header, sizeof header);
    if (!cipher_encrypt(file + ENCRYPTED_START, bytes, length, &header, passphrase, error))
        return false;
    buf_add(out, file, hashed);
    buf_add(out, digest_of(file, hashed).bytes, DIGEST_SIZE);
    return true;
}

static bool read_header(struct cipher_header *header, const uint8_t *file, size_t length,
                        struct error *error)
{
    if (length <= MAGIC_SIZE || memcmp(file, MAGIC, MAGIC_SIZE) != 0)
        return failf(error, ERROR_BAD_FILE, _("That file isn't a Krog backup. Check its name."));
    if (file[MAGIC_SIZE] > VERSION_WRITTEN)
        return fail(error, ERROR_NEWER_FORMAT);
    if (length < OVERHEAD || memcmp(digest_of(file, length - DIGEST_SIZE).bytes,
                                    file + length - DIGEST_SIZE, DIGEST_SIZE) != 0)
        return failf(error, ERROR_BAD_FILE,
                     _("The backup is cut or damaged, so none of it was used. Try another copy."));
    memcpy(header, file + MAGIC_SIZE, sizeof *header);
    return cipher_is_affordable(header, error);
}

bool vault_check(const void *bytes, size_t length, struct error *error)
{
    struct cipher_header header;
    return read_header(&header, bytes, length, error);
}

bool vault_unlock(struct buf *out, const void *bytes, size_t length,
                  const struct secret *passphrase, struct error *error)
{
    struct cipher_header header;
    if (!read_header(&header, bytes, length, error))
        return false;
    AUTO_FREE uint8_t *plain = xmalloc(length - OVERHEAD);
    if (!cipher_decrypt(plain, (const uint8_t *)bytes + ENCRYPTED_START, length - OVERHEAD, &header,
                        passphrase, error))
        return false;
    buf_add(out, plain, length - OVERHEAD);
    return true;
}
