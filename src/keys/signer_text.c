/* Secret keys as text: as people paste them, and as a node stores them. */
#include "keys/signer.h"

#include "base/character.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/nostr/bech32.h"
#include "keys/guarded.h"
#include "keys/ncryptsec.h"

#include <sodium.h>

#define FILE_NAME "krog-secret/"
#define FILE_START FILE_NAME "1 "

enum {
    HEX_LENGTH = 2 * SECRET_KEY_SIZE,
    TELLTALE_SYMBOLS = 20 /* of bech32: no words have so many in a row after a key's prefix */
};

struct secret *secret_bare_key(const struct secret *pasted)
{
    struct secret *bare = secret_new();
    for (const char *c = pasted->text; *c; c++) {
        if (*c == ':' && text_equal(bare->text, "nostr"))
            secret_erase_all(bare);
        else if (is_letter(*c) || is_digit(*c))
            secret_append(bare, to_lower_case(*c));
    }
    return bare;
}

static struct signer *from_hex(const char *text)
{
    GUARDED uint8_t *bytes = guarded_new(SECRET_KEY_SIZE);
    size_t length = 0;
    if (sodium_hex2bin(bytes, SECRET_KEY_SIZE, text, strlen(text), NULL, &length, NULL) != 0 ||
        length != SECRET_KEY_SIZE)
        return NULL;
    return signer_from_bytes(bytes);
}

static struct signer *from_nsec(const char *text)
{
    GUARDED uint8_t *bytes = guarded_new(SECRET_KEY_SIZE);
    return bech32_decode(bytes, SECRET_KEY_SIZE, "nsec", text) ? signer_from_bytes(bytes) : NULL;
}

static struct signer *from_ncryptsec(const char *text, const struct secret *passphrase,
                                     struct error *error)
{
    struct ncryptsec locked;
    if (!ncryptsec_parse(&locked, text, error))
        return NULL;
    if (passphrase)
        return ncryptsec_unlock(&locked, passphrase, error);
    error_setf(error, ERROR_USAGE, _("That key is encrypted. Give its passphrase too."));
    return NULL;
}

bool signer_import_is_locked(const struct secret *pasted)
{
    OWNED(secret) *bare = secret_bare_key(pasted);
    return text_starts_with(bare->text, NCRYPTSEC_PREFIX);
}

struct signer *signer_import(const struct secret *pasted, const struct secret *passphrase,
                             struct error *error)
{
    OWNED(secret) *bare = secret_bare_key(pasted);
    if (text_starts_with(bare->text, NCRYPTSEC_PREFIX))
        return from_ncryptsec(bare->text, passphrase, error);
    struct signer *signer =
        text_starts_with(bare->text, "nsec") ? from_nsec(bare->text) : from_hex(bare->text);
    if (!signer && text_starts_with(bare->text, "npub"))
        error_setf(error, ERROR_BAD_KEY,
                   _("That is a public key, which can't sign. Give the nsec, or use \"krog key "
                     "watch\"."));
    else if (!signer)
        error_setf(error, ERROR_BAD_KEY,
                   _("That secret key is cut or mistyped. Give 64 hex characters, an nsec or an "
                     "ncryptsec, on one line."));
    return signer;
}

static bool starts_with_secret(const char *bare, const struct key *own)
{
    if (text_starts_with(bare, "nsec1") || text_starts_with(bare, NCRYPTSEC_PREFIX "1"))
        return strspn(strchr(bare, '1') + 1, "023456789acdefghjklmnpqrstuvwxyz") >=
               TELLTALE_SYMBOLS;
    if (!own || strspn(bare, "0123456789abcdef") < HEX_LENGTH)
        return false;
    /* The text isn't guarded either: it was given as something public. */
    uint8_t bytes[SECRET_KEY_SIZE];
    bool is_own = sodium_hex2bin(bytes, sizeof bytes, bare, HEX_LENGTH, NULL, NULL, NULL) == 0 &&
                  bytes_are_secret_of(bytes, own);
    sodium_memzero(bytes, sizeof bytes);
    return is_own;
}

bool text_keeps_secrets(const char *text, const struct key *own, struct error *error)
{
    /* A sheet or a chat may have put spaces and breaks into it. */
    AUTO_FREE char *bare = xcalloc(strlen(text) + 1, 1);
    size_t length = 0;
    for (; *text; text++)
        if (is_letter(*text) || is_digit(*text))
            bare[length++] = to_lower_case(*text);
    bool found = false;
    for (size_t i = 0; i < length && !found; i++)
        found = starts_with_secret(bare + i, own);
    sodium_memzero(bare, length);
    return !found || failf(error, ERROR_BAD_KEY,
                           _("That holds a secret key, so it wasn't used. Show it to nobody, and "
                             "clear it from your shell's history."));
}

bool signer_save(const struct signer *signer, const char *path, struct error *error)
{
    OWNED(secret) *line = secret_new();
    char *hex = stpcpy(line->text, FILE_START);
    sodium_bin2hex(hex, sizeof(struct hex_text), signer_bytes(signer), SECRET_KEY_SIZE);
    hex[strlen(hex)] = '\n';
    return file_create(path, line->text, strlen(line->text), error);
}

struct signer *signer_load(const char *path, struct error *error)
{
    OWNED(secret) *line = secret_read_file(path, error);
    if (!line)
        return NULL;
    bool is_known = text_starts_with(line->text, FILE_START);
    struct signer *signer = is_known ? from_hex(line->text + strlen(FILE_START)) : NULL;
    AUTO_FREE char *shown = text_safe(path);
    if (!is_known && text_starts_with(line->text, FILE_NAME) && strchr(line->text, ' '))
        error_set(error, ERROR_NEWER_FORMAT);
    else if (!signer)
        error_setf(error, ERROR_BAD_FILE,
                   _("The key file %s is empty or damaged, and was left as it is. Restore it from "
                     "a backup."),
                   shown);
    return signer;
}
