#include "keys/ncryptsec.h"

#include "base/i18n.h"
#include "core/nostr/bech32.h"
#include "keys/cipher.h"
#include "keys/guarded.h"

enum {
    NIP49_VERSION = 2,
    HANDLING_UNTRACKED = 2 /* NIP-49's remark for a key whose past isn't known */
};

struct payload {
    struct cipher_header header;
    uint8_t encrypted[SECRET_KEY_SIZE + CIPHER_TAG_SIZE];
};

_Static_assert(BECH32_SIZE(NCRYPTSEC_PREFIX, sizeof(struct payload)) == NCRYPTSEC_SIZE,
               "the payload is laid out as NIP-49 says");

static bool decode(struct payload *payload, const char *text, struct error *error)
{
    if (!text || !bech32_decode((uint8_t *)payload, sizeof *payload, NCRYPTSEC_PREFIX, text) ||
        payload->header.version != NIP49_VERSION)
        return failf(error, ERROR_BAD_KEY, _("That ncryptsec is cut or mistyped. Copy it again."));
    return cipher_is_affordable(&payload->header, error);
}

static void encode(struct ncryptsec *locked, const struct payload *payload)
{
    bech32_encode(locked->text, NCRYPTSEC_PREFIX, (const uint8_t *)payload, sizeof *payload);
}

bool ncryptsec_parse(struct ncryptsec *locked, const char *text, struct error *error)
{
    struct payload payload;
    if (!decode(&payload, text, error))
        return false;
    encode(locked, &payload);
    return true;
}

bool ncryptsec_lock(struct ncryptsec *locked, const struct signer *signer,
                    const struct secret *passphrase, struct error *error)
{
    struct payload payload = {.header = cipher_header_new(NIP49_VERSION, HANDLING_UNTRACKED)};
    if (!cipher_encrypt(payload.encrypted, signer_bytes(signer), SECRET_KEY_SIZE, &payload.header,
                        passphrase, error))
        return false;
    encode(locked, &payload);
    return true;
}

struct signer *ncryptsec_unlock(const struct ncryptsec *locked, const struct secret *passphrase,
                                struct error *error)
{
    struct payload payload;
    GUARDED uint8_t *bytes = guarded_new(SECRET_KEY_SIZE);
    if (!decode(&payload, locked->text, error) ||
        !cipher_decrypt(bytes, payload.encrypted, SECRET_KEY_SIZE, &payload.header, passphrase,
                        error))
        return NULL;
    struct signer *signer = signer_from_bytes(bytes);
    if (!signer)
        error_setf(error, ERROR_BAD_KEY, _("That ncryptsec holds no valid key. Export it again."));
    return signer;
}
