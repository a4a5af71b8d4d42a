#include "core/ledger/block_read.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/act.h"
#include "core/nostr/canonical.h"

static bool read_ancestry(struct block *block, const struct pin *pin)
{
    struct tags tags = event_tags(block->event);
    if (block->head.height > 1)
        return block->head.has_prev && tags_name_digest(tags, "genesis", &pin->genesis) &&
               tags_int(tags, "mirror_of", &block->mirror_of);
    block->mirror_of = 1;
    return digest_equal(&block->head.digest, &pin->genesis) && tags_count(tags, "prev") == 0 &&
           tags_count(tags, "genesis") == 0 && tags_count(tags, "mirror_of") == 0;
}

static bool read_tags(struct block *block, const struct pin *pin, struct error *error)
{
    struct tags tags = event_tags(block->event);
    if (!event_keeps_rules(block->event, KIND_BLOCK) || !tags_int(tags, "seq", &block->seq) ||
        block->seq == 0 || !tags_int(tags, "at", &block->at) ||
        block->at != block->event->created_at ||
        !digest_from_hex(&block->root, tags_text(tags, "root")))
        return failf(error, ERROR_BROKEN, _("The block's tags are malformed."));
    if (!read_ancestry(block, pin))
        return failf(error, ERROR_BROKEN,
                     _("The block doesn't name this circle's first block and the one before it."));
    return true;
}

static bool read_lines(struct block *block, const cJSON *list, struct error *error)
{
    block->lines = xreallocarray(NULL, json_count(list), sizeof *block->lines);
    for (const cJSON *json = list->child; json; json = json->next) {
        struct line *line = &block->lines[block->line_count++];
        if (!line_from_canonical(line, json) || line->height != block->head.height ||
            (line > block->lines && line_compare(line - 1, line) >= 0))
            return failf(error, ERROR_BROKEN,
                         _("A balance in the block is malformed or out of order."));
    }
    return true;
}

static struct office *read_office(const struct pin *pin, const cJSON *entry, int64_t at,
                                  struct error *error)
{
    struct params params;
    size_t count = 0;
    AUTO_FREE struct tag *mirror = tags_from_json(json_get(entry, "mirror"), &count);
    if (!mirror || !params_from_json(&params, json_get(entry, "params"))) {
        error_setf(error, ERROR_BROKEN, _("An entry of the block is malformed."));
        return NULL;
    }
    return office_from_mirror((struct tags){mirror, count}, params, &pin->genesis, at, error);
}

static bool is_founded(const struct block *block, const cJSON *entry)
{
    OWNED(event) *found = entry_embedded_event(json_get(entry, "found"));
    struct key proposer;
    return found && act_is_found(found, &block->office->pin.id, &proposer) &&
           key_equal(&found->author, &block->office->founder) &&
           key_equal(&proposer, &block->event->author);
}

/* Reads the mirror of the block's newest entry, which is a genesis or a roles entry. */
static bool book_office(struct block *block, const struct pin *pin, const cJSON *json,
                        struct error *error)
{
    bool is_genesis = block->entries[block->entry_count - 1].type == ENTRY_GENESIS;
    bool in_place = is_genesis ? block->head.height == 1 && block->entry_count == 1
                               : block->head.height > 1 && !block->office;
    if (!in_place)
        return failf(error, ERROR_BROKEN,
                     _("The block founds the circle or changes its roles out of turn."));
    block->office = read_office(pin, json, block->at, error);
    if (!block->office)
        return false;
    if (!digest_equal(&block->office->pin.id, &pin->id) ||
        block->office->height != block->head.height)
        return failf(error, ERROR_BROKEN,
                     _("The block books the description of another circle or height."));
    if (is_genesis && !is_founded(block, json))
        return failf(error, ERROR_BROKEN,
                     _("The first block isn't the one that the circle's founder ordered."));
    return true;
}

static bool read_entries(struct block *block, const struct pin *pin, const cJSON *list,
                         struct error *error)
{
    block->entries = xcalloc(json_count(list), sizeof *block->entries);
    for (const cJSON *json = list->child; json; json = json->next) {
        struct entry *entry = &block->entries[block->entry_count++];
        if (!entry_from_json(entry, json, &pin->id, error))
            return false;
        bool has_mirror = entry->type == ENTRY_GENESIS || entry->type == ENTRY_ROLES;
        if (has_mirror && !book_office(block, pin, json, error))
            return false;
    }
    if (block->head.height == 1 && !block->office)
        return failf(error, ERROR_BROKEN,
                     _("The first block isn't the one that the circle's founder ordered."));
    return true;
}

static bool read_content(struct block *block, const struct pin *pin, struct error *error)
{
    SCOPED(canonical) content = canonical_parse(block->event->content);
    const cJSON *entries = json_get(content.root, "entries");
    const cJSON *lines = json_get(content.root, "lines");
    if (!cJSON_IsArray(entries) || !cJSON_IsArray(lines))
        return failf(error, ERROR_BROKEN, _("The block's content is malformed."));
    return read_lines(block, lines, error) && read_entries(block, pin, entries, error);
}

static bool has_line_of(const struct block *block, const struct key *key)
{
    struct account account = account_of_key(key);
    return block_line(block, &account) != NULL;
}

/* Adds the entry's moves to `changes`, by line. An event has too few moves to overflow them. */
static bool tally(const struct block *block, const struct entry *entry, int64_t *changes)
{
    for (size_t i = 0; i < entry->move_count; i++) {
        const struct line *from = block_line(block, &entry->moves[i].from);
        const struct line *to = block_line(block, &entry->moves[i].to);
        if (!from || !to)
            return false;
        changes[from - block->lines] -= entry->moves[i].amount.minor;
        changes[to - block->lines] += entry->moves[i].amount.minor;
    }
    if (entry->type == ENTRY_XDONE)
        return has_line_of(block, &entry->note->payer);
    return !entry_has_key(entry->type) || has_line_of(block, &entry->key);
}

static bool adds_up(const struct block *block, struct error *error)
{
    AUTO_FREE int64_t *changes = xcalloc(block->line_count, sizeof *changes);
    for (size_t i = 0; i < block->entry_count; i++)
        if (!tally(block, &block->entries[i], changes))
            return failf(error, ERROR_BROKEN,
                         _("The block lacks the balance of an account that it changes."));
    for (size_t i = 0; i < block->line_count; i++)
        if (block->lines[i].balance.minor != block->lines[i].was.minor + changes[i])
            return failf(error, ERROR_BROKEN, _("The block's balances don't add up."));
    return true;
}

/* The value of the next tag with this name from *index on, "" if it has none, or NULL. */
static const char *next_value(const struct event *event, const char *name, size_t *index)
{
    while (*index < event->tag_count) {
        const struct tag *tag = &event->tags[(*index)++];
        if (tag_is(tag, name))
            return tag->count > 1 ? tag->values[1] : "";
    }
    return NULL;
}

static bool lists_its_keys(const struct block *block)
{
    size_t index = 0;
    for (size_t i = 0; i < block->line_count; i++) {
        const struct account *account = &block->lines[i].account;
        if (account_has_key(account) &&
            !text_equal(next_value(block->event, "p", &index), account->name))
            return false;
    }
    return !next_value(block->event, "p", &index);
}

static bool embeds_earlier(const struct block *block, const struct entry *entry)
{
    for (const struct entry *other = block->entries; other < entry; other++)
        if (other->note && digest_equal(&other->note->id, &entry->note->id))
            return true;
    return false;
}

static bool lists_its_notes(const struct block *block)
{
    size_t index = 0;
    for (size_t i = 0; i < block->entry_count; i++) {
        const struct entry *entry = &block->entries[i];
        if (entry->note && !embeds_earlier(block, entry) &&
            !text_equal(next_value(block->event, "e", &index), digest_hex(&entry->note->id).text))
            return false;
    }
    return !next_value(block->event, "e", &index);
}

static bool can_be_found(const struct block *block, const struct pin *pin, struct error *error)
{
    struct tags tags = event_tags(block->event);
    bool lists_its_roles = block->office && block->head.height > 1
                               ? text_equal(tag_unscoped(&pin->id, tags_text(tags, "t")), "roles")
                               : tags_count(tags, "t") == 0;
    if (!lists_its_roles || !lists_its_keys(block) || !lists_its_notes(block))
        return failf(error, ERROR_BROKEN, _("The block's tags don't list what it books."));
    return true;
}

struct block *block_read(const struct pin *pin, const struct event *event,
                         const struct block_head *head, struct error *error)
{
    OWNED(block) *block = xcalloc(1, sizeof *block);
    block->head = *head;
    block->event = event_copy(event);
    bool holds = read_tags(block, pin, error) && read_content(block, pin, error) &&
                 adds_up(block, error) && can_be_found(block, pin, error);
    return holds ? TAKE(block) : NULL;
}

struct office *block_read_first_office(const struct pin *pin, const struct event *event,
                                       struct error *error)
{
    OWNED(cJSON) *content = json_parse(event->content, strlen(event->content));
    const cJSON *entries = json_get(content, "entries");
    return read_office(pin, entries ? entries->child : NULL, event->created_at, error);
}
