#include "core/wire/directory.h"

#include "base/text.h"
#include "core/wire/record.h"

struct key directory_root_key(void)
{
    return (struct key){{0x9e, 0xb7, 0x1b, 0xf1, 0xe9, 0xc3, 0x18, 0x9c, 0x78, 0x80, 0x0e,
                         0x4c, 0x38, 0x31, 0xc1, 0xc1, 0xa9, 0x3a, 0xb4, 0x3b, 0x61, 0x11,
                         0x88, 0x18, 0xc3, 0x2e, 0x44, 0x90, 0x89, 0x1a, 0x35, 0xb3}};
}

static bool read_relays(struct hints *hints, const struct event *event)
{
    hints->count = 0;
    for (size_t i = 0; i < event->tag_count && hints->count < ARRAY_LEN(hints->urls); i++) {
        const struct tag *tag = &event->tags[i];
        if (tag_is(tag, "relay") &&
            url_parse(&hints->urls[hints->count], tag_value(tag, 1), URL_RELAY, NULL))
            hints->count++;
    }
    return hints->count > 0;
}

bool directory_relays(struct hints *hints, const struct event *event, const struct key *root)
{
    return event->kind == KIND_DIRECTORY && key_equal(&event->author, root) &&
           event_is_authentic(event) &&
           text_equal(tags_text(event_tags(event), "d"), DIRECTORY_NAME) &&
           read_relays(hints, event);
}

bool directory_circle_relays(struct hints *hints, const struct event *event, const struct pin *pin,
                             const struct key *circle_key)
{
    return record_is_of(event, pin, circle_key) && read_relays(hints, event);
}
