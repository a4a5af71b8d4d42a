#include "core/ledger/builder.h"

#include "base/json_write.h"
#include "base/memory.h"

#include <string.h>

/* Upper bounds on what each part adds to the event, escapes included. */
enum {
    FRAME_SIZE = 1100,  /* the event's keys, and the tags that every block may have */
    WITNESS_SIZE = 206, /* a qs tag */
    LINE_SIZE = 330,    /* a line with the longest figures, and its p tag */
    NOTE_TAG_SIZE = 73,
};

struct builder {
    struct office *office;
    struct chain_tip tip; /* of the block before */
    struct tree *tree;
    int64_t at;
    struct day day;
    struct buf entries; /* their JSON, with commas between */
    int64_t entry_count;
    struct line *lines; /* as they were first touched */
    size_t line_count;
    struct digest *notes;
    size_t note_count;
    struct key *payers;
    size_t payer_count;
    bool has_roles;
    size_t size; /* of all but the lines */
};

struct builder *builder_new(const struct office *office, const struct chain_tip *tip,
                            const struct tree *tree, int64_t at, struct day day)
{
    struct builder *builder = xmalloc(sizeof *builder);
    *builder = (struct builder){.office = office_share(office),
                                .tip = *tip,
                                .tree = tree_share(tree),
                                .at = at,
                                .day = day,
                                .size = FRAME_SIZE + office->signer_count * WITNESS_SIZE};
    return builder;
}

void builder_free(struct builder *builder)
{
    if (!builder)
        return;
    office_free(builder->office);
    tree_free(builder->tree);
    buf_clear(&builder->entries);
    free(builder->lines);
    free(builder->notes);
    free(builder->payers);
    free(builder);
}

static struct line *own_line(const struct builder *builder, const struct account *account)
{
    for (size_t i = 0; i < builder->line_count; i++)
        if (account_equal(&builder->lines[i].account, account))
            return &builder->lines[i];
    return NULL;
}

const struct line *builder_line(const struct builder *builder, const struct account *account)
{
    const struct line *line = own_line(builder, account);
    return line ? line : tree_line(builder->tree, account);
}

/* The account's line in this block, which is added if it has none yet. */
static struct line *touch(struct builder *builder, struct account account)
{
    struct line *own = own_line(builder, &account);
    if (own)
        return own;
    const struct line *old = tree_line(builder->tree, &account);
    struct line line = old ? *old : (struct line){.account = account};
    line.was = line.balance;
    line.prev = line.height;
    line.height = builder->tip.height + 1;
    ARRAY_PUSH(builder->lines, builder->line_count, line);
    return &builder->lines[builder->line_count - 1];
}

/* Takes back the first `count` moves of the entries, and the lines that only they brought. */
static void take_back(struct builder *builder, const struct entry *entries, size_t count,
                      size_t line_count)
{
    for (const struct entry *entry = entries; count > 0; entry++) {
        for (size_t i = 0; i < entry->move_count && count > 0; i++, count--) {
            const struct move *move = &entry->moves[i];
            own_line(builder, &move->from)->balance.minor += move->amount.minor;
            own_line(builder, &move->to)->balance.minor -= move->amount.minor;
        }
    }
    builder->line_count = line_count;
}

/* Gives each account that the entry concerns a line, and counts the moves that it has made. */
static bool make_moves(struct builder *builder, const struct entry *entry, size_t *made)
{
    for (size_t i = 0; i < entry->move_count; i++) {
        const struct move *move = &entry->moves[i];
        int64_t from = touch(builder, move->from)->balance.minor -= move->amount.minor;
        int64_t to = touch(builder, move->to)->balance.minor += move->amount.minor;
        (*made)++;
        if (from < -AMOUNT_MAX || to > AMOUNT_MAX)
            return false;
    }
    if (entry->type == ENTRY_XDONE)
        touch(builder, account_of_key(&entry->note->payer));
    if (entry_sets_line(entry->type))
        touch(builder, account_of_key(&entry->key));
    if (entry_concerns_heart(entry))
        touch(builder, ACCOUNT_ORIGIN);
    return true;
}

static bool must_wait(const struct builder *builder, const struct entry *entry)
{
    if (entry->type == ENTRY_ROLES)
        return builder->has_roles || builder->tip.height == 0;
    for (size_t i = 0; entry_sets_line(entry->type) && i < builder->payer_count; i++)
        if (key_equal(&builder->payers[i], &entry->key))
            return true;
    return false;
}

static void list_note(struct builder *builder, const struct entry *entry)
{
    if (entry->type == ENTRY_PAY || entry->type == ENTRY_XOUT)
        ARRAY_PUSH(builder->payers, builder->payer_count, entry->note->payer);
    for (size_t i = 0; i < builder->note_count; i++)
        if (digest_equal(&builder->notes[i], &entry->note_event->id))
            return;
    ARRAY_PUSH(builder->notes, builder->note_count, entry->note_event->id);
}

static void keep(struct builder *builder, const struct entry *entry)
{
    builder->entry_count++;
    builder->has_roles |= entry->type == ENTRY_ROLES;
    if (entry->note)
        list_note(builder, entry);
    if (!entry_sets_line(entry->type))
        return;
    struct line *line = touch(builder, account_of_key(&entry->key));
    if (entry->type != ENTRY_LEAVE)
        line->limit = entry->limit;
    if (entry->type != ENTRY_LIMIT)
        line->left = entry->type == ENTRY_LEAVE;
}

/* Writes the entries, whose lines are there already, unless that would pass the room. */
static bool write_entries(struct builder *builder, const struct entry *entries, size_t count,
                          size_t room)
{
    SCOPED(buf) json = {0};
    size_t size = builder->size;
    for (size_t i = 0; i < count; i++) {
        json_put_entry(&json, NULL, &entries[i]);
        size += entries[i].note ? NOTE_TAG_SIZE : 0;
    }
    size += json_text_size(json.data);
    if (size + builder->line_count * LINE_SIZE >= room)
        return false;
    builder->size = size;
    json_put_raw(&builder->entries, NULL, json.data);
    return true;
}

enum builder_result builder_put(struct builder *builder, const struct entry *entries, size_t count,
                                size_t room)
{
    for (size_t i = 0; i < count; i++)
        if (must_wait(builder, &entries[i]))
            return BUILDER_FULL;
    size_t line_count = builder->line_count;
    size_t made = 0;
    bool is_in_range = true;
    for (size_t i = 0; i < count && is_in_range; i++)
        is_in_range = make_moves(builder, &entries[i], &made);
    if (!is_in_range ||
        (room != BUILDER_UNWRITTEN && !write_entries(builder, entries, count, room))) {
        take_back(builder, entries, made, line_count);
        return is_in_range ? BUILDER_FULL : BUILDER_OVERFLOW;
    }
    for (size_t i = 0; i < count; i++)
        keep(builder, &entries[i]);
    return BUILDER_ADDED;
}

struct builder *builder_new_first(const struct office *office, const struct event *found_act,
                                  int64_t at, struct day day)
{
    struct builder *builder = builder_new(office, &(struct chain_tip){0}, NULL, at, day);
    struct move move;
    struct entry genesis = {ENTRY_GENESIS, .moves = &move, .office = office,
                            .act_event = found_act};
    genesis.move_count = entry_move(&move, &genesis);
    if (builder_put(builder, &genesis, 1, EVENT_WRITTEN_MAX) != BUILDER_ADDED)
        fatal("builder_new_first() was given too large a found act");
    return builder;
}

size_t builder_entry_count(const struct builder *builder)
{
    return (size_t)builder->entry_count;
}

size_t builder_line_count(const struct builder *builder)
{
    return builder->line_count;
}

void proposal_clear(struct proposal *proposal)
{
    draft_clear(&proposal->draft);
    tree_free(proposal->tree);
    free(proposal->lines);
    *proposal = (struct proposal){0};
}

static void write_place(struct draft *draft, const struct builder *builder)
{
    const struct pin *pin = &builder->office->pin;
    const struct chain_tip *tip = &builder->tip;
    draft_tag(draft, "c", digest_hex(&pin->id).text, NULL);
    draft_tag(draft, "h", tag_scoped(&pin->id, tag_number(tip->height + 1).text).text, NULL);
    draft_tag(draft, "m", tag_scoped(&pin->id, day_text(builder->day).text).text, NULL);
    draft_tag(draft, "seq", tag_number(tip->entries + 1).text, NULL);
    if (tip->height > 0) {
        draft_tag(draft, "prev", tag_number(tip->height).text, digest_hex(&tip->digest).text, NULL);
        draft_tag(draft, "genesis", digest_hex(&pin->genesis).text, NULL);
        draft_tag(draft, "mirror_of", tag_number(builder->office->height).text, NULL);
    }
    draft_tag(draft, "at", tag_number(builder->at).text, NULL);
}

static void write_index(struct proposal *proposal, const struct builder *builder)
{
    struct draft *draft = &proposal->draft;
    struct digest root = tree_root(proposal->tree);
    draft_tag(draft, "root", digest_hex(&root).text, NULL);
    if (builder->has_roles)
        draft_tag(draft, "t", tag_scoped(&builder->office->pin.id, "roles").text, NULL);
    if (builder->tip.height > 0 && own_line(builder, &ACCOUNT_ORIGIN))
        draft_tag(draft, "i", tag_scoped(&builder->office->pin.id, HEART_MARK).text, NULL);
    for (size_t i = 0; i < proposal->line_count; i++)
        if (account_has_key(&proposal->lines[i].account))
            draft_tag(draft, "p", proposal->lines[i].account.name, NULL);
    for (size_t i = 0; i < builder->note_count; i++)
        draft_tag(draft, "e", digest_hex(&builder->notes[i]).text, NULL);
    draft_tag(draft, "v", PROTOCOL_VERSION, NULL);
}

static void write_content(struct proposal *proposal, const struct builder *builder)
{
    struct buf *out = &proposal->draft.content;
    json_open_object(out, NULL);
    json_open_array(out, "entries");
    buf_add(out, builder->entries.data, builder->entries.length);
    json_close_array(out);
    json_open_array(out, "lines");
    for (size_t i = 0; i < proposal->line_count; i++)
        json_put_line(out, NULL, &proposal->lines[i]);
    json_close_array(out);
    json_close_object(out);
}

static void close_lines(struct proposal *proposal, const struct builder *builder)
{
    proposal->line_count = builder->line_count;
    proposal->lines = xcalloc(builder->line_count, sizeof *proposal->lines);
    for (size_t i = 0; i < builder->line_count; i++) {
        proposal->lines[i] = builder->lines[i];
        line_set_value(&proposal->lines[i]);
    }
    array_sort(proposal->lines, proposal->line_count, sizeof *proposal->lines, line_compare);
    proposal->tree = tree_with(builder->tree, proposal->lines, proposal->line_count);
}

struct proposal builder_close_by(const struct builder *builder, const struct key *author)
{
    int64_t height = builder->tip.height + 1;
    struct proposal proposal = {
        .draft = {.kind = KIND_BLOCK, .created_at = builder->at},
        .author = *author,
        .tip = {.height = height,
                .entries = builder->tip.entries + builder->entry_count,
                .at = builder->at,
                .mirror_of = builder->has_roles ? height : builder->office->height}};
    close_lines(&proposal, builder);
    write_place(&proposal.draft, builder);
    write_index(&proposal, builder);
    write_content(&proposal, builder);
    OWNED(event) *unwitnessed = draft_event(&proposal.draft, &proposal.author);
    proposal.tip.digest = unwitnessed->id;
    proposal.to_sign = witness_message(KIND_BLOCK, &proposal.tip.digest);
    return proposal;
}
