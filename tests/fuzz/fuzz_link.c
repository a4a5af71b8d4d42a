/* Pasted text as a link, an address or a public key. Nothing is ever connected to. */
#include "core/ledger/link.h"
#include "core/nostr/key_text.h"
#include "core/nostr/tags.h"
#include "fuzz/fuzz.h"

static void read_link(const char *text, bool allow_local)
{
    struct link link;
    struct error error;
    if (!link_parse(&link, text, allow_local, &error)) {
        INSIST(error.code == ERROR_BAD_LINK && value_is_plain(error.message));
        return;
    }
    INSIST(link_is_meant(text) && value_is_plain(link.memo));
    AUTO_FREE char *written = link_text(&link);
    INSIST(link_parse(&link, written, allow_local, NULL));
    AUTO_FREE char *again = link_text(&link);
    INSIST(text_equal(again, written));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = fuzz_text(data, size);
    read_link(text, size % 2);
    struct url url;
    if (url_parse(&url, text, URL_API, NULL) && url_is_allowed(&url, false, NULL))
        INSIST(url.tls && strchr(url.host, '.') && url.path[0] == '/');
    struct key key;
    if (key_from_typed(&key, text, NULL))
        INSIST(key_is_meant(text));
    return 0;
}
