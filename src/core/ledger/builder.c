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
    LINES_PER_ENTRY = 2,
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

static bool can_change(const struct builder *builder, const struct account *account,
                       struct amount change)
{
    const struct line *line = builder_line(builder, account);
    struct amount sum;
    return !line || amount_add(&sum, line->balance, change);
}

static void put_leg(struct buf *out, const struct leg *leg)
{
    json_open_object(out, "leg");
    json_put_hex(out, "circle", leg->circle.id.bytes, DIGEST_SIZE);
    json_put_hex(out, "digest", leg->digest.bytes, DIGEST_SIZE);
    json_put_hex(out, "genesis", leg->circle.genesis.bytes, DIGEST_SIZE);
    json_put_int(out, "height", leg->height);
    json_close_object(out);
}

static void put_moves(struct buf *out, const struct move *move)
{
    json_open_array(out, "moves");
    if (move) {
        json_open_object(out, NULL);
        json_put_amount(out, "amount", move->amount);
        json_put_text(out, "from", move->from.name);
        json_put_text(out, "to", move->to.name);
        json_close_object(out);
    }
    json_close_array(out);
}

static void put_seals(struct buf *out, const struct booking *booking)
{
    json_open_array(out, "seals");
    for (size_t i = 0; i < booking->seal_count; i++) {
        json_open_array(out, NULL);
        json_put_text(out, NULL, day_text(booking->seals[i].day).text);
        json_put_hex(out, NULL, booking->seals[i].digest.bytes, DIGEST_SIZE);
        json_close_array(out);
    }
    json_close_array(out);
}

/* The keys are in canonical order. A genesis entry has its found act in `note_event`. */
static void put_entry(struct buf *out, const struct booking *booking, const struct move *move)
{
    enum entry_type type = booking->type;
    bool has_mirror = type == ENTRY_GENESIS || type == ENTRY_ROLES;
    json_open_object(out, NULL);
    if (type == ENTRY_GENESIS)
        json_put_event(out, "found", booking->note_event);
    if (entry_has_key(type))
        json_put_hex(out, "key", booking->key.bytes, KEY_SIZE);
    if (entry_has_leg(type))
        put_leg(out, &booking->leg);
    if (has_mirror)
        json_put_tags(out, "mirror", booking->office->mirror);
    put_moves(out, move);
    if (entry_has_note(type))
        json_put_event(out, "note", booking->note_event);
    if (has_mirror)
        json_put_params(out, "params", booking->office->params);
    if (entry_has_reason(type))
        json_put_text(out, "reason", error_name(booking->reason));
    if (booking->seal_count > 0)
        put_seals(out, booking);
    json_put_text(out, "t", entry_type_name(type));
    json_close_object(out);
}

static bool must_wait(const struct builder *builder, const struct booking *booking)
{
    if (booking->type == ENTRY_ROLES)
        return builder->has_roles || builder->tip.height == 0;
    for (size_t i = 0; entry_has_key(booking->type) && i < builder->payer_count; i++)
        if (key_equal(&builder->payers[i], &booking->key))
            return true;
    return false;
}

static void list_note(struct builder *builder, const struct booking *booking)
{
    if (booking->type == ENTRY_PAY || booking->type == ENTRY_XOUT)
        ARRAY_PUSH(builder->payers, builder->payer_count, booking->note->payer);
    for (size_t i = 0; i < builder->note_count; i++)
        if (digest_equal(&builder->notes[i], &booking->note_event->id))
            return;
    ARRAY_PUSH(builder->notes, builder->note_count, booking->note_event->id);
}

static void change_lines(struct builder *builder, const struct booking *booking,
                         const struct move *move)
{
    if (move) {
        touch(builder, move->from)->balance.minor -= move->amount.minor;
        touch(builder, move->to)->balance.minor += move->amount.minor;
    }
    if (booking->type == ENTRY_XDONE)
        touch(builder, account_of_key(&booking->note->payer));
    if (!entry_has_key(booking->type))
        return;
    struct line *line = touch(builder, account_of_key(&booking->key));
    if (booking->type != ENTRY_LEAVE)
        line->limit = booking->limit;
    if (booking->type != ENTRY_LIMIT)
        line->left = booking->type == ENTRY_LEAVE;
}

enum builder_result builder_add(struct builder *builder, const struct booking *booking)
{
    struct move derived;
    const struct move *move = entry_move(&derived, booking->type, booking->note) ? &derived : NULL;
    if (move && !(can_change(builder, &move->from, amount_negated(move->amount)) &&
                  can_change(builder, &move->to, move->amount)))
        return BUILDER_OVERFLOW;
    SCOPED(buf) json = {0};
    put_entry(&json, booking, move);
    size_t size = builder->size + json_text_size(json.data);
    size += entry_has_note(booking->type) ? NOTE_TAG_SIZE : 0;
    if (size + (builder->line_count + LINES_PER_ENTRY) * LINE_SIZE >= EVENT_WRITTEN_MAX ||
        must_wait(builder, booking))
        return BUILDER_FULL;
    builder->size = size;
    builder->entry_count++;
    builder->has_roles |= booking->type == ENTRY_ROLES;
    json_put_raw(&builder->entries, NULL, json.data);
    if (entry_has_note(booking->type))
        list_note(builder, booking);
    change_lines(builder, booking, move);
    return BUILDER_ADDED;
}

struct builder *builder_new_first(const struct office *office, const struct event *found_act,
                                  int64_t at, struct day day)
{
    struct builder *builder = builder_new(office, &(struct chain_tip){0}, NULL, at, day);
    struct booking genesis = {ENTRY_GENESIS, .note_event = found_act, .office = office};
    if (builder_add(builder, &genesis) != BUILDER_ADDED)
        fatal("builder_new_first() was given too large a found act");
    return builder;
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

struct proposal builder_close(const struct builder *builder)
{
    int64_t height = builder->tip.height + 1;
    struct proposal proposal = {
        .draft = {.kind = KIND_BLOCK, .created_at = builder->at},
        .author = builder->office->proposer,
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
