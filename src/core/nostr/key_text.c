#include "core/nostr/key_text.h"

#include "base/buf.h"
#include "base/character.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/nostr/bech32.h"

#define NPUB "npub"
#define URI_SCHEME "nostr:"

enum {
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

bool key_from_typed(struct key *key, const char *text, struct error *error)
{
    AUTO_FREE char *bare = bare_copy(text);
    if (is_secret(bare))
        return failf(error, ERROR_BAD_KEY,
                     _("That is a secret key: show it to nobody. Give the public key, which "
                       "starts with npub."));
    if (key_from_hex(key, bare) || bech32_decode(key->bytes, KEY_SIZE, NPUB, bare))
        return true;
    if (text_starts_with(bare, NPUB "1"))
        return failf(error, ERROR_BAD_KEY, _("That npub is cut or mistyped. Copy it again."));
    return fail(error, ERROR_BAD_KEY);
}

bool key_is_meant(const char *text)
{
    AUTO_FREE char *bare = bare_copy(text);
    return is_secret(bare) || text_starts_with(bare, NPUB "1") ||
           strspn(bare, "0123456789abcdef") >= MEANT_HEX_MIN;
}

struct hex_text key_npub(const struct key *key)
{
    struct hex_text npub;
    bech32_encode(npub.text, NPUB, key->bytes, KEY_SIZE);
    return npub;
}
