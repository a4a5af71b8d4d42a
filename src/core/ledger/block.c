#include "core/ledger/block.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/witness.h"
#include "core/nostr/canonical.h"

void block_free(struct block *block)
{
    if (!block)
        return;
    for (size_t i = 0; i < block->entry_count; i++)
        entry_clear(&block->entries[i]);
    free(block->entries);
    free(block->lines);
    office_free(block->office);
    event_free(block->event);
    free(block);
}

void judgement_clear(struct judgement *judgement)
{
    block_free(judgement->block);
    *judgement = (struct judgement){0};
}

int64_t block_claimed_height(const struct event *event, const struct digest *circle)
{
    struct tags tags = event_tags(event);
    int64_t height;
    bool claims = event->kind == KIND_BLOCK && tags_name_digest(tags, "c", circle) &&
                  text_to_int(tag_unscoped(circle, tags_text(tags, "h")), JSON_INT_MAX, &height);
    return claims ? height : 0;
}

struct digest block_digest(const struct event *event)
{
    return witness_digest(event);
}

static struct block_head read_head(const struct event *event, int64_t height, struct digest digest)
{
    struct block_head head = {.height = height, .digest = digest};
    const struct tag *prev = tags_one(event_tags(event), "prev");
    int64_t below;
    head.has_prev = height > 1 && tag_int(prev, 1, &below) && below == height - 1 &&
                    digest_from_hex(&head.prev, tag_value(prev, 2));
    return head;
}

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

static bool is_founded(const struct block *block)
{
    const struct event *found = block->entries[0].act_event;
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
    block->entries[block->entry_count - 1].office = block->office;
    if (!digest_equal(&block->office->pin.id, &pin->id) ||
        block->office->height != block->head.height)
        return failf(error, ERROR_BROKEN,
                     _("The block books the description of another circle or height."));
    if (is_genesis && !is_founded(block))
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
        if (entry->type == ENTRY_JOIN || entry->type == ENTRY_LIMIT) {
            struct account account = account_of_key(&entry->key);
            const struct line *line = block_line(block, &account);
            entry->limit = line ? line->limit : (struct amount){0};
        }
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
    return !entry_sets_line(entry->type) || has_line_of(block, &entry->key);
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

static struct block *block_read(const struct pin *pin, const struct event *event,
                                const struct block_head *head, struct error *error)
{
    OWNED(block) *block = xcalloc(1, sizeof *block);
    block->head = *head;
    block->event = event_copy(event);
    bool holds = read_tags(block, pin, error) && read_content(block, pin, error) &&
                 adds_up(block, error) && can_be_found(block, pin, error);
    return holds ? TAKE(block) : NULL;
}

/* The office that a would-be block 1 books, whatever else is wrong with it. */
static struct office *read_first_office(const struct pin *pin, const struct event *event,
                                        struct error *error)
{
    OWNED(cJSON) *content = json_parse(event->content, strlen(event->content));
    const cJSON *entries = json_get(content, "entries");
    return read_office(pin, entries ? entries->child : NULL, event->created_at, error);
}

/* Whose notes have their signatures checked, and by what. Either may be NULL. */
struct signature_checks {
    const struct key *only;
    struct verifiers *payers;
    bool stops_at_quorum; /* of the witnesses' */
};

static bool is_signed_by_payer(const struct event *note, struct verifiers *payers)
{
    struct verifier payer = verifiers_get(payers, &note->author);
    return event_id_holds(note) && verifier_accepts(&payer, &note->signature, &note->id);
}

static bool note_holds(const struct entry *entry, const struct block *block,
                       const struct office *office, struct signature_checks checks,
                       struct error *error)
{
    const struct note *note = entry->note;
    bool is_timed =
        entry->type == ENTRY_PAY || entry->type == ENTRY_XOUT || entry->type == ENTRY_XIN;
    if (is_timed &&
        !(note_is_due(note, block->at) && note_lives_within(note, office->params.note_ttl_s)))
        return failf(error, ERROR_BROKEN, _("The block books a note outside its time."));
    const struct key *only = checks.only;
    bool matters = !only || key_equal(only, &note->payer) || key_equal(only, &note->receiver);
    if (matters && !is_signed_by_payer(entry->note_event, checks.payers))
        return failf(error, ERROR_BROKEN, _("The block books a note that its payer didn't sign."));
    return true;
}

static bool suits_office(const struct block *block, const struct office *office,
                         struct signature_checks checks, struct error *error)
{
    if (block->mirror_of != office->height)
        return failf(error, ERROR_BROKEN, _("The block names other roles than those in force."));
    if (block->office && !office_may_succeed(block->office, office))
        return failf(
            error, ERROR_BROKEN,
            _("The block changes the circle's currency, founder or day, which are fixed."));
    for (size_t i = 0; i < block->entry_count; i++) {
        const struct entry *entry = &block->entries[i];
        if (entry->note && !note_holds(entry, block, office, checks, error))
            return false;
        if (entry->act && !act_is_signed(entry->act, entry->act_event))
            return failf(error, ERROR_BROKEN,
                         _("The block books an act that its author didn't sign."));
    }
    return true;
}

static struct judgement judge(const struct pin *pin, const struct office *office,
                              const struct event *event, int64_t height,
                              struct signature_checks checks)
{
    struct digest digest;
    if (!witness_wrote_digest(event, office, &digest))
        return (struct judgement){BLOCK_NOISE};
    struct judgement judgement = {BLOCK_BROKEN, .head = read_head(event, height, digest)};
    struct digest message = witness_message(KIND_BLOCK, &judgement.head.digest);
    if (!checks.stops_at_quorum)
        judgement.head.confirmed = witness_count(event, office, &message);
    if (checks.stops_at_quorum ? !witness_quorum(event, office, &message)
                               : judgement.head.confirmed < office->quorum)
        return (struct judgement){BLOCK_NOISE};
    OWNED(block) *block = block_read(pin, event, &judgement.head, &judgement.why);
    if (block && suits_office(block, office, checks, &judgement.why)) {
        judgement.verdict = BLOCK_VALID;
        judgement.block = TAKE(block);
    }
    return judgement;
}

static struct judgement judge_in_office(const struct office *office, const struct event *event,
                                        struct signature_checks checks)
{
    int64_t height = block_claimed_height(event, &office->pin.id);
    bool in_office = height > office->height || (height == 1 && office->height == 1);
    if (!in_office)
        return (struct judgement){BLOCK_NOISE};
    return judge(&office->pin, office, event, height, checks);
}

struct judgement block_verify(const struct office *office, const struct event *event,
                              const struct key *only)
{
    return judge_in_office(office, event, (struct signature_checks){.only = only});
}

struct judgement block_verify_quorum(const struct office *office, const struct event *event,
                                     const struct key *only)
{
    return judge_in_office(office, event,
                           (struct signature_checks){.only = only, .stops_at_quorum = true});
}

struct judgement block_verify_all(const struct office *office, const struct event *event,
                                  struct verifiers *payers)
{
    return judge_in_office(office, event,
                           (struct signature_checks){.payers = payers, .stops_at_quorum = true});
}

struct judgement block_verify_first(const struct pin *pin, const struct event *event)
{
    if (block_claimed_height(event, &pin->id) != 1)
        return (struct judgement){BLOCK_NOISE};
    struct judgement broken = {BLOCK_BROKEN, .head = read_head(event, 1, block_digest(event))};
    if (!digest_equal(&broken.head.digest, &pin->genesis))
        return (struct judgement){BLOCK_NOISE};
    OWNED(office) *office = read_first_office(pin, event, &broken.why);
    if (office)
        return judge(pin, office, event, 1, (struct signature_checks){0});
    /* There are no signers to count, but the link itself vouches for this content. */
    return event_is_authentic(event) ? broken : (struct judgement){BLOCK_NOISE};
}

struct block *block_verify_proposed(const struct office *office, const struct event *event,
                                    struct verifiers *payers, struct error *error)
{
    int64_t height = block_claimed_height(event, &office->pin.id);
    if (height <= office->height || !office_has_signer(office, &event->author)) {
        error_setf(error, ERROR_BROKEN, _("The block names other roles than those in force."));
        return NULL;
    }
    struct block_head head = read_head(event, height, block_digest(event));
    OWNED(block) *block = block_read(&office->pin, event, &head, error);
    return block && suits_office(block, office, (struct signature_checks){.payers = payers}, error)
               ? TAKE(block)
               : NULL;
}

struct block *block_reopen(const struct pin *pin, const struct event *event, size_t confirmed)
{
    int64_t height = block_claimed_height(event, &pin->id);
    if (height == 0)
        return NULL;
    struct block_head head = read_head(event, height, block_digest(event));
    head.confirmed = confirmed;
    return block_read(pin, event, &head, NULL);
}

static int compare_account_to_line(const void *account, const void *line)
{
    return strcmp(((const struct account *)account)->name,
                  ((const struct line *)line)->account.name);
}

const struct line *block_line(const struct block *block, const struct account *account)
{
    return bsearch(account, block->lines, block->line_count, sizeof *block->lines,
                   compare_account_to_line);
}

const struct entry *block_entry(const struct block *block, enum entry_type type,
                                const struct digest *note)
{
    for (size_t i = 0; i < block->entry_count; i++) {
        const struct entry *entry = &block->entries[i];
        if (entry->type == type && entry->note && digest_equal(&entry->note->id, note))
            return entry;
    }
    return NULL;
}

struct chain_tip chain_tip_of(const struct block *block)
{
    return (struct chain_tip){.height = block->head.height,
                              .digest = block->head.digest,
                              .entries = block->seq - 1 + (int64_t)block->entry_count,
                              .at = block->at,
                              .mirror_of = block->office ? block->head.height : block->mirror_of};
}
