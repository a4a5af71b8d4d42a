/*
 * An event as a listing, a message and a signpost: what is read is safe, and writes back the same.
 */
#include "base/prose.h"
#include "base/text.h"
#include "core/wire/letter.h"
#include "core/wire/listing.h"
#include "core/wire/signpost.h"
#include "fuzz/fuzz.h"

static void insist_safe(const char *prose)
{
    for (char *line; (line = prose_next_line(&prose)); free(line)) {
        INSIST(value_is_plain(line) && text_is_utf8(line, strlen(line)));
    }
}

static void read_listing(const struct event *event)
{
    struct listing listing;
    struct listing again;
    if (!listing_from_event(&listing, event))
        return;
    INSIST(value_is_plain(listing.title) && value_is_plain(listing.place));
    insist_safe(listing.text);
    OWNED(event) *written = listing_to_event(&listing);
    INSIST(listing_from_event(&again, written) && text_equal(again.id, listing.id));
    INSIST(again.has_price == listing.has_price && again.expires == listing.expires);
    INSIST(!listing.has_price || again.price.minor == listing.price.minor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    OWNED(cJSON) *json = json_parse((const char *)data, size);
    OWNED(event) *event = event_from_unsigned_json(json);
    if (!event)
        return 0;
    read_listing(event);
    SCOPED(letter) letter = {0};
    if (letter_from_event(&letter, event))
        insist_safe(letter.text);
    SCOPED(signpost) signpost = {0};
    signpost_from_event(&signpost, event);
    for (size_t i = 0; i < signpost.name_count; i++)
        INSIST(value_is_plain(signpost.names[i].name));
    return 0;
}
