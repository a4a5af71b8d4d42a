#include "core/wire/signpost.h"

#include "base/memory.h"
#include "base/text.h"

void signpost_clear(struct signpost *signpost)
{
    for (size_t i = 0; i < signpost->partner_count; i++)
        free(signpost->partners[i]);
    free(signpost->partners);
    free(signpost->names);
    *signpost = (struct signpost){0};
}

struct filter signpost_filter(const struct office *office)
{
    struct filter filter = {.limit = 2};
    filter_add_kind(&filter, KIND_APPLICATION_DATA);
    filter_add_author(&filter, &office->circle_key);
    filter_add_tag(&filter, 'd', tag_scoped(&office->pin.id, "signpost").text);
    return filter;
}

const struct event *signpost_newest(const struct office *office, struct event *const *events,
                                    size_t count)
{
    SCOPED(filter) filter = signpost_filter(office);
    const struct event *newest = NULL;
    for (size_t i = 0; i < count; i++)
        if (filter_matches(&filter, events[i]) && (!newest || event_replaces(events[i], newest)))
            newest = events[i];
    return newest;
}

void signpost_from_event(struct signpost *signpost, const struct event *event)
{
    signpost->has_clearing = tags_key(event_tags(event), "clearing", &signpost->clearing);
    for (size_t i = 0; i < event->tag_count; i++) {
        const struct tag *tag = &event->tags[i];
        struct signpost_name named;
        if (tag_is(tag, "partner") && tag_value(tag, 1)) {
            ARRAY_PUSH(signpost->partners, signpost->partner_count, xstrdup(tag_value(tag, 1)));
        } else if (tag_is(tag, "name") && tag_value(tag, 2) &&
                   key_from_hex(&named.key, tag_value(tag, 1))) {
            AUTO_FREE char *safe = text_safe(tag_value(tag, 2));
            text_copy(named.name, sizeof named.name, safe);
            ARRAY_PUSH(signpost->names, signpost->name_count, named);
        }
    }
}

struct event *signpost_to_event(const struct signpost *signpost, const struct office *office,
                                int64_t now)
{
    SCOPED(draft) draft = {.kind = KIND_APPLICATION_DATA, .created_at = now};
    draft_tag(&draft, "d", tag_scoped(&office->pin.id, "signpost").text, NULL);
    if (signpost->has_clearing)
        draft_tag(&draft, "clearing", key_hex(&signpost->clearing).text, NULL);
    for (size_t i = 0; i < signpost->partner_count; i++)
        draft_tag(&draft, "partner", signpost->partners[i], NULL);
    for (size_t i = 0; i < signpost->name_count; i++)
        draft_tag(&draft, "name", key_hex(&signpost->names[i].key).text, signpost->names[i].name,
                  NULL);
    return draft_event(&draft, &office->circle_key);
}
