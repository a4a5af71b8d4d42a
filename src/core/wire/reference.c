#include "core/wire/reference.h"

#include "base/text.h"

enum {
    MARKER = 3 /* the index in an `e` tag */
};

static void write_projects(struct draft *draft, const char *name, const struct project_list *list)
{
    draft_tag(draft, name, tag_number(list->count).text, NULL);
    for (size_t i = 0; i < min_size((size_t)list->count, PROJECTS_LISTED_MAX); i++)
        draft_tag(draft, "e", digest_hex(&list->newest[i]).text, "", name, NULL);
}

struct event *reference_to_event(const struct state *state, const struct key *member,
                                 const struct key *author)
{
    const struct office *office = state->office;
    const struct chain_tip *tip = &state->tip;
    struct project_lists projects = state_project_lists(state, member);
    SCOPED(draft) draft = {.kind = KIND_REFERENCE, .created_at = tip->at};
    draft_tag(&draft, "c", digest_hex(&office->pin.id).text, NULL);
    draft_tag(&draft, "p", key_hex(member).text, NULL);
    draft_tag(&draft, "block", tag_number(tip->height).text, digest_hex(&tip->digest).text, NULL);
    draft_tag(&draft, "g", digest_hex(&office->pin.genesis).text, NULL);
    draft_tag(&draft, "currency", office->currency.code, NULL);
    draft_tag(&draft, "wave", "0", NULL);
    draft_tag(&draft, "own", "0", NULL);
    draft_tag(&draft, "joined", tag_number(state_tenure(state, member).since_at).text, NULL);
    draft_tag(&draft, "left", tag_number(tip->at).text, NULL);
    write_projects(&draft, "published", &projects.published);
    write_projects(&draft, "took_part", &projects.took_part);
    draft_tag(&draft, "v", PROTOCOL_VERSION, NULL);
    return draft_event(&draft, author);
}

static bool read_projects(struct project_list *list, struct tags tags, const char *name)
{
    size_t listed = 0;
    for (size_t i = 0; i < tags.count; i++) {
        const struct tag *tag = &tags.items[i];
        if (tag_is(tag, "e") && text_equal(tag_value(tag, MARKER), name) &&
            (listed == PROJECTS_LISTED_MAX ||
             !digest_from_hex(&list->newest[listed++], tag_value(tag, 1))))
            return false;
    }
    return tags_int(tags, name, &list->count) &&
           (int64_t)listed == min_int64(list->count, PROJECTS_LISTED_MAX);
}

bool reference_from_event(struct reference *reference, const struct event *event)
{
    struct tags tags = event_tags(event);
    const struct tag *block = tags_one(tags, "block");
    *reference = (struct reference){0};
    return event_keeps_rules(event, KIND_REFERENCE) && !event->content[0] &&
           digest_from_hex(&reference->circle.id, tags_text(tags, "c")) &&
           digest_from_hex(&reference->circle.genesis, tags_text(tags, "g")) &&
           tags_key(tags, "p", &reference->member) && tag_int(block, 1, &reference->height) &&
           digest_from_hex(&reference->digest, tag_value(block, 2)) &&
           currency_parse(&reference->currency, tags_text(tags, "currency")) &&
           text_equal(tags_text(tags, "wave"), "0") && text_equal(tags_text(tags, "own"), "0") &&
           tags_int(tags, "joined", &reference->joined_at) &&
           tags_int(tags, "left", &reference->left_at) &&
           read_projects(&reference->projects.published, tags, "published") &&
           read_projects(&reference->projects.took_part, tags, "took_part") &&
           event_is_authentic(event);
}

const struct entry *block_reference(const struct block *block, const struct key *member)
{
    for (size_t i = block->entry_count; i-- > 0;)
        if (block->entries[i].type == ENTRY_REFERENCE && key_equal(&block->entries[i].key, member))
            return &block->entries[i];
    return NULL;
}

bool reference_holds(const struct reference *reference, const struct office *office,
                     const struct block *block)
{
    const struct entry *entry = block_reference(block, &reference->member);
    return entry && pin_equal(&reference->circle, &office->pin) &&
           currency_equal(&reference->currency, &office->currency) &&
           reference->height == block->head.height &&
           digest_equal(&reference->digest, &block->head.digest) &&
           reference->left_at == block->at && reference->joined_at == entry->service.joined_at &&
           reference->projects.published.count == entry->service.published &&
           reference->projects.took_part.count == entry->service.took_part;
}
