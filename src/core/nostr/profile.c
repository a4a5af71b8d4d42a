#include "core/nostr/profile.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/nostr/draft.h"

/* NULL unless the event is a kind 0 that holds an object. */
static cJSON *read_fields(const struct event *event)
{
    if (!event || event->kind != KIND_PROFILE)
        return NULL;
    OWNED(cJSON) *fields = json_parse(event->content, strlen(event->content));
    return cJSON_IsObject(fields) ? TAKE(fields) : NULL;
}

static void offer_name(struct profile *profile, const char *name)
{
    words_add(&profile->words, name);
    if (!name || profile->name[0])
        return;
    AUTO_FREE char *safe = text_safe(name);
    AUTO_FREE char *trimmed = text_trimmed(safe);
    text_copy(profile->name, sizeof profile->name, trimmed);
}

bool profile_from_event(struct profile *profile, const struct event *event)
{
    *profile = (struct profile){.key = event->author};
    OWNED(cJSON) *fields = strlen(event->content) <= PROFILE_SIZE_MAX ? read_fields(event) : NULL;
    offer_name(profile, json_text(json_get(fields, "name")));
    offer_name(profile, json_text(json_get(fields, "display_name")));
    const char *about = json_text(json_get(fields, "about"));
    AUTO_FREE char *safe = text_safe(about ? about : "");
    text_copy(profile->about, sizeof profile->about, safe);
    return fields != NULL;
}

static struct event *with_field(cJSON *fields, const char *key, const char *text,
                                const struct event *old, const struct key *author, int64_t at)
{
    cJSON_DeleteItemFromObjectCaseSensitive(fields, key);
    AUTO_FREE char *content =
        !text || cJSON_AddStringToObject(fields, key, text) ? cJSON_PrintUnformatted(fields) : NULL;
    if (!content)
        fatal(error_text(ERROR_SYSTEM));
    SCOPED(draft) draft = {.kind = KIND_PROFILE, .created_at = at};
    for (size_t i = 0; old && i < old->tag_count; i++)
        draft_copy_tag(&draft, &old->tags[i]);
    buf_add_text(&draft.content, content);
    return draft_event(&draft, author);
}

struct event *profile_to_event(const struct key *author, const char *name, const struct event *old,
                               int64_t now)
{
    OWNED(cJSON) *fields = read_fields(old);
    if (!fields)
        fields = cJSON_CreateObject();
    static const char *const old_names[] = {"display_name", "displayName", "username"};
    for (size_t i = 0; i < ARRAY_LEN(old_names); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(fields, old_names[i]);
    return with_field(fields, "name", name, old, author,
                      old ? max_int64(now, old->created_at + 1) : now);
}

struct event *profile_described(const struct event *profile, const char *about)
{
    OWNED(cJSON) *fields = read_fields(profile);
    return with_field(fields, "about", *about ? about : NULL, profile, &profile->author,
                      profile->created_at);
}
