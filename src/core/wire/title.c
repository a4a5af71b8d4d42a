#include "core/wire/title.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/nostr/draft.h"

#define TITLE_PREFIX "lb-project:"

enum {
    AUTHORS_A_TITLE = 2
};

static char *title_name(const struct digest *project)
{
    return xasprintf(TITLE_PREFIX "%s", digest_hex(project).text);
}

bool title_from_event(struct title *title, const struct event *event)
{
    struct tags tags = event_tags(event);
    const char *name = tags_text(tags, "d");
    const char *text = tags_text(tags, "title");
    if (!event_keeps_rules(event, KIND_APPLICATION_DATA) || !name || !text ||
        strlen(text) >= TITLE_SIZE || !text_starts_with(name, TITLE_PREFIX) ||
        !digest_from_hex(&title->project, name + strlen(TITLE_PREFIX)) ||
        !digest_from_hex(&title->circle, tags_text(tags, "c")))
        return false;
    AUTO_FREE char *safe = text_safe(text);
    text_copy(title->text, sizeof title->text, safe);
    title->author = event->author;
    return title->text[0] && event_is_authentic(event);
}

struct event *title_to_event(const struct digest *circle, const struct digest *project,
                             const struct key *author, const char *text, int64_t now,
                             struct error *error)
{
    AUTO_FREE char *safe = text_safe(text);
    AUTO_FREE char *trimmed = text_trimmed(safe);
    if (!*trimmed || strlen(trimmed) >= TITLE_SIZE) {
        error_setf(error, ERROR_BAD_NAME, _("A project's title has 1 to %d bytes. Type another."),
                   TITLE_SIZE - 1);
        return NULL;
    }
    AUTO_FREE char *name = title_name(project);
    SCOPED(draft) draft = {.kind = KIND_APPLICATION_DATA, .created_at = now};
    draft_tag(&draft, "d", name, NULL);
    draft_tag(&draft, "c", digest_hex(circle).text, NULL);
    draft_tag(&draft, "title", trimmed, NULL);
    draft_tag(&draft, "v", PROTOCOL_VERSION, NULL);
    return draft_event(&draft, author);
}

struct filter query_titles(const struct digest *projects, size_t count)
{
    struct filter filter = {.limit = AUTHORS_A_TITLE * count};
    filter_add_kind(&filter, KIND_APPLICATION_DATA);
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *name = title_name(&projects[i]);
        filter_add_tag(&filter, 'd', name);
    }
    return filter;
}
