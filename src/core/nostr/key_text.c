#include "core/nostr/key_text.h"

#include "base/buf.h"
#include "base/character.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/nostr/bech32.h"

#define NPUB "npub"
#define NPROFILE "nprofile"
#define URI_SCHEME "nostr:"

enum {
    PROFILE_BYTES_MAX = 3125, /* NIP-19's 5,000 characters */
    PROFILE_KEY_TYPE = 0,
    MEANT_HEX_MIN = 32 /* no name has as many hex digits and nothing else */
};

_Static_assert(BECH32_SIZE(NPUB, KEY_SIZE) <= sizeof(struct hex_text), "an npub fits");

/* In lower case, and without what a chat or a printed sheet puts in and around a key. */
static char *bare_copy(const char *text)
{
    AUTO_FREE char *safe = text_safe(text);
    AUTO_FREE char *trimmed = text_trimmed(safe);
    struct buf bare = {0};
    bool is_uri = strncasecmp(trimmed, URI_SCHEME, strlen(URI_SCHEME)) == 0;
    for (const char *c = trimmed + (is_uri ? strlen(URI_SCHEME) : 0); *c; c++)
        if (!strchr(" \"'<>", *c))
            buf_add_char(&bare, to_lower_case(*c));
    return buf_take(&bare);
}

static bool is_secret(const char *bare)
{
    return text_starts_with(bare, "nsec1") || text_starts_with(bare, "ncryptsec1");
}

/* NIP-19's records of type, length and value. All but the one with the key are skipped. */
static bool key_from_profile(struct key *key, const char *bare)
{
    uint8_t bytes[PROFILE_BYTES_MAX];
    size_t length = bech32_length(NPROFILE, bare);
    if (length > sizeof bytes || !bech32_decode(bytes, length, NPROFILE, bare))
        return false;
    size_t keys = 0;
    for (size_t at = 0; at < length; at += 2U + bytes[at + 1]) {
        if (at + 2 > length || at + 2 + bytes[at + 1] > length)
            return false;
        if (bytes[at] != PROFILE_KEY_TYPE)
            continue;
        if (bytes[at + 1] != KEY_SIZE)
            return false;
        memcpy(key->bytes, &bytes[at + 2], KEY_SIZE);
        keys++;
    }
    return keys == 1;
}

bool key_from_typed(struct key *key, const char *text, struct error *error)
{
    AUTO_FREE char *bare = bare_copy(text);
    if (is_secret(bare))
        return failf(error, ERROR_BAD_KEY,
                     _("That is a secret key: show it to nobody. Give the public key, which "
                       "starts with npub."));
    if (key_from_hex(key, bare) || bech32_decode(key->bytes, KEY_SIZE, NPUB, bare) ||
        key_from_profile(key, bare))
        return true;
    if (text_starts_with(bare, NPROFILE "1"))
        return failf(error, ERROR_BAD_KEY, _("That nprofile is cut or mistyped. Copy it again."));
    if (text_starts_with(bare, NPUB "1"))
        return failf(error, ERROR_BAD_KEY, _("That npub is cut or mistyped. Copy it again."));
    return fail(error, ERROR_BAD_KEY);
}

bool key_is_meant(const char *text)
{
    AUTO_FREE char *bare = bare_copy(text);
    return is_secret(bare) || text_starts_with(bare, NPUB "1") ||
           text_starts_with(bare, NPROFILE "1") ||
           strspn(bare, "0123456789abcdef") >= MEANT_HEX_MIN;
}

struct hex_text key_npub(const struct key *key)
{
    struct hex_text npub;
    bech32_encode(npub.text, NPUB, key->bytes, KEY_SIZE);
    return npub;
}
