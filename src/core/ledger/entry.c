#include "core/ledger/entry.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

enum {
    GENESIS_MINOR = 100000,
    EVENT_KEYS = 7
};

enum direction {
    NO_NOTE,
    WITHIN,
    OUTWARD,
    INWARD
};

static const struct {
    const char *name;
    enum direction direction;
    bool has_key;
    bool has_leg;
    bool has_reason;
} types[] = {
    [ENTRY_GENESIS] = {"genesis"},
    [ENTRY_ROLES] = {"roles"},
    [ENTRY_JOIN] = {"join", .has_key = true},
    [ENTRY_LEAVE] = {"leave", .has_key = true},
    [ENTRY_LIMIT] = {"limit", .has_key = true},
    [ENTRY_PAY] = {"pay", WITHIN},
    [ENTRY_XOUT] = {"xout", OUTWARD},
    [ENTRY_XIN] = {"xin", INWARD, .has_leg = true},
    [ENTRY_REJ] = {"rej", INWARD, .has_leg = true, .has_reason = true},
    [ENTRY_XDONE] = {"xdone", OUTWARD, .has_leg = true},
    [ENTRY_XUNDO] = {"xundo", OUTWARD, .has_leg = true, .has_reason = true},
};

const char *entry_type_name(enum entry_type type)
{
    return types[type].name;
}

bool entry_has_key(enum entry_type type)
{
    return types[type].has_key;
}

bool entry_has_note(enum entry_type type)
{
    return types[type].direction != NO_NOTE;
}

bool entry_has_leg(enum entry_type type)
{
    return types[type].has_leg;
}

bool entry_has_reason(enum entry_type type)
{
    return types[type].has_reason;
}

bool entry_move(struct move *move, enum entry_type type, const struct note *note)
{
    static const struct account world = {"world"};
    if (type == ENTRY_GENESIS)
        *move = (struct move){{"origin"}, {"reserve"}, {GENESIS_MINOR}};
    else if (type == ENTRY_PAY)
        *move = (struct move){account_of_key(&note->payer), account_of_key(&note->receiver),
                              note->amount};
    else if (type == ENTRY_XOUT)
        *move = (struct move){account_of_key(&note->payer), world, note->amount};
    else if (type == ENTRY_XIN)
        *move = (struct move){world, account_of_key(&note->receiver), note->to_amount};
    else if (type == ENTRY_XUNDO)
        *move = (struct move){world, account_of_key(&note->payer), note->amount};
    else
        return false;
    return true;
}

struct amount entry_change(const struct entry *entry, const struct account *account)
{
    struct amount change = {0};
    for (size_t i = 0; i < entry->move_count; i++) {
        if (account_equal(&entry->moves[i].to, account))
            change.minor += entry->moves[i].amount.minor;
        if (account_equal(&entry->moves[i].from, account))
            change.minor -= entry->moves[i].amount.minor;
    }
    return change;
}

void entry_clear(struct entry *entry)
{
    free(entry->type_name);
    free(entry->moves);
    free(entry->note);
    event_free(entry->note_event);
    *entry = (struct entry){0};
}

struct event *entry_embedded_event(const cJSON *json)
{
    return json_count(json) == EVENT_KEYS ? event_from_json(json) : NULL;
}

static bool read_type(struct entry *entry, const char *name)
{
    if (!name)
        return false;
    for (size_t type = 0; type < ARRAY_LEN(types); type++)
        if (text_equal(types[type].name, name))
            entry->type = (enum entry_type)type;
    entry->type_name = entry->type == ENTRY_UNKNOWN ? text_safe(name) : xstrdup(name);
    return true;
}

static bool read_moves(struct entry *entry, const cJSON *list)
{
    if (!cJSON_IsArray(list))
        return false;
    entry->moves = xreallocarray(NULL, json_count(list), sizeof *entry->moves);
    for (const cJSON *json = list->child; json; json = json->next) {
        struct move *move = &entry->moves[entry->move_count++];
        if (!account_parse(&move->from, json_text(json_get(json, "from"))) ||
            !account_parse(&move->to, json_text(json_get(json, "to"))) ||
            !amount_from_wire(&move->amount, json_text(json_get(json, "amount"))) ||
            move->amount.minor == 0)
            return false;
    }
    return true;
}

static bool read_note(struct entry *entry, const cJSON *json)
{
    entry->note_event = entry_embedded_event(json);
    entry->note = xmalloc(sizeof *entry->note);
    return entry->note_event && note_from_event(entry->note, entry->note_event, NULL);
}

static bool read_leg(struct leg *leg, const cJSON *json)
{
    return digest_from_hex(&leg->circle.id, json_text(json_get(json, "circle"))) &&
           digest_from_hex(&leg->circle.genesis, json_text(json_get(json, "genesis"))) &&
           digest_from_hex(&leg->digest, json_text(json_get(json, "digest"))) &&
           json_int(json_get(json, "height"), &leg->height);
}

static bool read_reason(struct entry *entry, const char *name)
{
    entry->reason = name ? error_from_name(name) : ERROR_NONE;
    return error_is_refusal(entry->reason);
}

static bool read_parts(struct entry *entry, const cJSON *json)
{
    if (!read_type(entry, json_text(json_get(json, "t"))) ||
        !read_moves(entry, json_get(json, "moves")))
        return false;
    enum entry_type type = entry->type;
    return (!entry_has_key(type) || key_from_hex(&entry->key, json_text(json_get(json, "key")))) &&
           (!entry_has_note(type) || read_note(entry, json_get(json, "note"))) &&
           (!entry_has_leg(type) || read_leg(&entry->leg, json_get(json, "leg"))) &&
           (!entry_has_reason(type) || read_reason(entry, json_text(json_get(json, "reason"))));
}

static bool runs_the_right_way(const struct entry *entry, const struct digest *circle)
{
    const struct note *note = entry->note;
    enum direction direction = types[entry->type].direction;
    const struct digest *here = direction == INWARD ? &note->to_circle.id : &note->from_circle;
    const struct digest *there = direction == INWARD ? &note->from_circle : &note->to_circle.id;
    return note->crosses == (direction != WITHIN) && digest_equal(here, circle) &&
           (!entry_has_leg(entry->type) || digest_equal(&entry->leg.circle.id, there));
}

static bool has_its_moves(const struct entry *entry)
{
    struct move move;
    if (!entry_move(&move, entry->type, entry->note))
        return entry->move_count == 0 || entry->type == ENTRY_UNKNOWN;
    return entry->move_count == 1 && account_equal(&entry->moves[0].from, &move.from) &&
           account_equal(&entry->moves[0].to, &move.to) &&
           entry->moves[0].amount.minor == move.amount.minor;
}

bool entry_from_json(struct entry *entry, const cJSON *json, const struct digest *circle,
                     struct error *error)
{
    if (!read_parts(entry, json))
        return failf(error, ERROR_BROKEN, _("An entry of the block is malformed."));
    if (entry->note && !runs_the_right_way(entry, circle))
        return failf(error, ERROR_BROKEN, _("The block books a note of other circles."));
    if (!has_its_moves(entry))
        return failf(error, ERROR_BROKEN,
                     _("The block moves money otherwise than its entry says."));
    return true;
}
