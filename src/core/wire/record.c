#include "core/wire/record.h"

#include "core/nostr/draft.h"

struct digest record_genesis_message(const struct pin *pin)
{
    return digest_of_fields("lb-genesis/3", digest_hex(&pin->id).text,
                            digest_hex(&pin->genesis).text, NULL);
}

struct event *record_to_event(const struct office *office, const struct signature *by_founder,
                              int64_t now)
{
    SCOPED(draft) draft = {.kind = KIND_RECORD, .created_at = now};
    for (size_t i = 0; i < office->mirror.count; i++) {
        if (tag_is(&office->mirror.items[i], "mirror_of"))
            draft_tag(&draft, "g", digest_hex(&office->pin.genesis).text,
                      signature_hex(by_founder).text, NULL);
        draft_copy_tag(&draft, &office->mirror.items[i]);
    }
    return draft_event(&draft, &office->circle_key);
}

int64_t record_claimed_height(const struct event *event)
{
    int64_t height;
    return event->kind == KIND_RECORD && tags_int(event_tags(event), "mirror_of", &height) ? height
                                                                                           : 0;
}

bool record_is_of(const struct event *event, const struct pin *pin, const struct key *circle_key)
{
    struct tags tags = event_tags(event);
    struct digest message = record_genesis_message(pin);
    struct key founder;
    struct signature by_founder;
    return key_equal(&event->author, circle_key) && event_is_authentic(event) &&
           event_keeps_rules(event, KIND_RECORD) && tags_name_digest(tags, "d", &pin->id) &&
           tags_name_digest(tags, "g", &pin->genesis) && tags_key(tags, "founder", &founder) &&
           signature_from_hex(&by_founder, tag_value(tags_one(tags, "g"), 2)) &&
           signature_holds(&by_founder, &founder, &message);
}

static size_t copies_of(struct tags tags, const struct tag *tag)
{
    size_t count = 0;
    for (size_t i = 0; i < tags.count; i++)
        count += tag_equal(&tags.items[i], tag);
    return count;
}

bool record_holds(const struct event *event, const struct office *office)
{
    struct tags mirror = office->mirror;
    if (!record_is_of(event, &office->pin, &office->circle_key) ||
        event->tag_count != mirror.count + 1)
        return false;
    for (size_t i = 0; i < mirror.count; i++)
        if (copies_of(event_tags(event), &mirror.items[i]) != copies_of(mirror, &mirror.items[i]))
            return false;
    return true;
}
