#include "core/nostr/draft.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void draft_clear(struct draft *draft)
{
    for (size_t i = 0; i < draft->tag_count; i++) {
        for (size_t j = 0; j < draft->tags[i].count; j++)
            free((char *)draft->tags[i].values[j]);
        free(draft->tags[i].values);
    }
    free(draft->tags);
    buf_clear(&draft->content);
    *draft = (struct draft){0};
}

void draft_tag(struct draft *draft, const char *name, ...)
{
    struct tag tag = {0};
    va_list values;
    va_start(values, name);
    for (const char *value = name; value; value = va_arg(values, const char *))
        ARRAY_PUSH(tag.values, tag.count, xstrdup(value));
    va_end(values);
    ARRAY_PUSH(draft->tags, draft->tag_count, tag);
}

void draft_copy_tag(struct draft *draft, const struct tag *tag)
{
    struct tag copy = {0};
    for (size_t i = 0; i < tag->count; i++)
        ARRAY_PUSH(copy.values, copy.count, xstrdup(tag->values[i]));
    ARRAY_PUSH(draft->tags, draft->tag_count, copy);
}

struct tags draft_tags(const struct draft *draft)
{
    return (struct tags){draft->tags, draft->tag_count};
}

struct tag_text tag_number(int64_t value)
{
    struct tag_text number;
    snprintf(number.text, sizeof number.text, "%lld", (long long)value);
    return number;
}

struct tag_text tag_scoped(const struct digest *circle, const char *text)
{
    struct tag_text scoped;
    snprintf(scoped.text, sizeof scoped.text, "%.16s:%.46s", scope_hex(circle).text, text);
    return scoped;
}

const char *tag_unscoped(const struct digest *circle, const char *value)
{
    struct tag_text prefix = tag_scoped(circle, "");
    return value && text_starts_with(value, prefix.text) ? value + strlen(prefix.text) : NULL;
}

struct event *draft_event(const struct draft *draft, const struct key *author)
{
    struct event view = {.author = *author,
                         .created_at = draft->created_at,
                         .kind = (int)draft->kind,
                         .tags = draft->tags,
                         .tag_count = draft->tag_count,
                         .content = buf_text(&draft->content)};
    view.id = event_hash(&view, NULL);
    return event_copy(&view);
}
