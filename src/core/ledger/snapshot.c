#include "core/ledger/snapshot.h"

#include "base/i18n.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/nostr/canonical.h"

enum {
    FRAME_SIZE = 1000 /* more than a chunk's keys and tags take */
};

struct chunk {
    bool present;
    struct line *lines;
    size_t count;
};

struct snapshot {
    struct seal seal;
    struct office *office;
    struct chunk *chunks;
};

struct tag_text snapshot_chunk_name(const struct digest *circle, struct day day, size_t index)
{
    AUTO_FREE char *name = xasprintf("%s:%zu", day_text(day).text, index);
    return tag_scoped(circle, name);
}

/* Returns how many of the lines fit. */
static size_t put_lines(struct buf *out, const struct line *const *lines, size_t count)
{
    size_t taken = 0;
    json_open_array(out, NULL);
    for (size_t size = FRAME_SIZE; taken < count; taken++) {
        size_t start = out->length;
        json_put_line(out, NULL, lines[taken]);
        size += json_text_size(out->data + start);
        if (size >= EVENT_WRITTEN_MAX) {
            buf_truncate(out, start);
            break;
        }
    }
    json_close_array(out);
    return taken;
}

struct event *snapshot_chunk(const struct office *office, struct day day, size_t index,
                             const struct line *const *lines, size_t count, size_t *taken,
                             int64_t now)
{
    const struct digest *circle = &office->pin.id;
    SCOPED(draft) draft = {.kind = KIND_SNAPSHOT, .created_at = now};
    draft_tag(&draft, "c", digest_hex(circle).text, NULL);
    draft_tag(&draft, "m", tag_scoped(circle, day_text(day).text).text, NULL);
    draft_tag(&draft, "i", snapshot_chunk_name(circle, day, index).text, NULL);
    draft_tag(&draft, "v", PROTOCOL_VERSION, NULL);
    *taken = put_lines(&draft.content, lines, count);
    return draft_event(&draft, &office->proposer);
}

struct snapshot *snapshot_new(const struct seal *seal, const struct office *office)
{
    if (seal->chunk_count > SNAPSHOT_CHUNKS_MAX)
        return NULL;
    struct snapshot *snapshot = xmalloc(sizeof *snapshot);
    *snapshot = (struct snapshot){*seal, office_share(office),
                                  xcalloc(seal->chunk_count, sizeof(struct chunk))};
    return snapshot;
}

void snapshot_free(struct snapshot *snapshot)
{
    if (!snapshot)
        return;
    for (size_t i = 0; i < snapshot->seal.chunk_count; i++)
        free(snapshot->chunks[i].lines);
    free(snapshot->chunks);
    office_free(snapshot->office);
    free(snapshot);
}

/* The chunk of this snapshot that the event claims to be, or NULL. */
static struct chunk *claimed_chunk(const struct snapshot *snapshot, const struct event *event)
{
    const struct digest *circle = &snapshot->office->pin.id;
    struct day day = snapshot->seal.name.day;
    struct tags tags = event_tags(event);
    const char *name = tags_text(tags, "i");
    const char *colon = name ? strrchr(name, ':') : NULL;
    int64_t index;
    bool claims = colon && text_to_int(colon + 1, SNAPSHOT_CHUNKS_MAX, &index) &&
                  (size_t)index < snapshot->seal.chunk_count &&
                  text_equal(name, snapshot_chunk_name(circle, day, (size_t)index).text) &&
                  tags_name_digest(tags, "c", circle) &&
                  text_equal(tag_unscoped(circle, tags_text(tags, "m")), day_text(day).text);
    return claims ? &snapshot->chunks[index] : NULL;
}

void snapshot_add(struct snapshot *snapshot, const struct event *event)
{
    struct chunk *chunk = claimed_chunk(snapshot, event);
    if (!chunk || chunk->present || !witness_wrote(event, snapshot->office) ||
        !event_keeps_rules(event, KIND_SNAPSHOT))
        return;
    SCOPED(canonical) content = canonical_parse(event->content);
    const cJSON *list = content.root;
    if (!cJSON_IsArray(list))
        return;
    AUTO_FREE struct line *lines = xcalloc(json_count(list), sizeof *lines);
    size_t count = 0;
    for (const cJSON *json = list->child; json; json = json->next)
        if (!line_from_canonical(&lines[count++], json))
            return;
    *chunk = (struct chunk){true, TAKE(lines), count};
}

static bool is_whole(const struct snapshot *snapshot, struct error *error)
{
    const struct line *last = NULL;
    for (size_t i = 0; i < snapshot->seal.chunk_count; i++) {
        const struct chunk *chunk = &snapshot->chunks[i];
        if (!chunk->present)
            return failf(error, ERROR_INCOMPLETE,
                         _("Part of the day's snapshot is missing. Try again later."));
        for (size_t j = 0; j < chunk->count; last = &chunk->lines[j++])
            if (last && line_compare(last, &chunk->lines[j]) >= 0)
                return fail(error, ERROR_BAD_PROOF);
    }
    return true;
}

struct tree *snapshot_tree(const struct snapshot *snapshot, struct error *error)
{
    if (!is_whole(snapshot, error))
        return NULL;
    OWNED(tree) *tree = NULL;
    for (size_t i = 0; i < snapshot->seal.chunk_count; i++) {
        OWNED(tree) *before = tree;
        tree = tree_with(before, snapshot->chunks[i].lines, snapshot->chunks[i].count);
    }
    struct digest root = tree_root(tree);
    if (tree && digest_equal(&root, &snapshot->seal.root))
        return TAKE(tree);
    error_set(error, ERROR_BAD_PROOF);
    return NULL;
}
