#include "core/wire/statement.h"

#include "base/text.h"

#define EQUIVOCATION "equivocation"

bool statement_from_event(struct statement *statement, const struct event *event,
                          const struct digest *circle)
{
    struct tags tags = event_tags(event);
    if (!event_keeps_rules(event, KIND_STATEMENT) || event->content[0] ||
        !tags_name_digest(tags, "c", circle) || !text_equal(tags_text(tags, "t"), EQUIVOCATION) ||
        tags_count(tags, "block") != ARRAY_LEN(statement->heights))
        return false;
    for (size_t i = 0, found = 0; i < tags.count; i++) {
        const struct tag *tag = &tags.items[i];
        if (!tag_is(tag, "block"))
            continue;
        if (!tag_int(tag, 1, &statement->heights[found]) || statement->heights[found] == 0 ||
            !digest_from_hex(&statement->digests[found], tag_value(tag, 2)))
            return false;
        found++;
    }
    return true;
}

struct event *statement_to_event(const struct statement *statement, const struct digest *circle,
                                 const struct key *author, int64_t now)
{
    SCOPED(draft) draft = {.kind = KIND_STATEMENT, .created_at = now};
    draft_tag(&draft, "c", digest_hex(circle).text, NULL);
    draft_tag(&draft, "t", EQUIVOCATION, NULL);
    for (size_t i = 0; i < ARRAY_LEN(statement->heights); i++)
        draft_tag(&draft, "block", tag_number(statement->heights[i]).text,
                  digest_hex(&statement->digests[i]).text, NULL);
    draft_tag(&draft, "v", PROTOCOL_VERSION, NULL);
    return draft_event(&draft, author);
}
