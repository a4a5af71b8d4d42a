#include "core/ledger/entry.h"

#include "base/i18n.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"

enum {
    GENESIS_MINOR = 100000,
    EVENT_KEYS = 7,
    PARTNER_VALUES_MAX = 2 + ACT_HINTS_MAX
};

enum trait {
    /* What it has */
    KEY = 1 << 0,
    MIRROR = 1 << 1,
    NOTE = 1 << 2,
    LEG = 1 << 3,
    REASON = 1 << 4,
    ACT = 1 << 5,
    INVITE = 1 << 6,
    PROPOSAL = 1 << 7,
    ADMISSION = 1 << 8, /* perhaps an act and an invitation */

    OUTWARD = 1 << 9,
    INWARD = 1 << 10,
    OF_HEART = 1 << 11,
    ANY_MOVES = 1 << 12, /* which follow from the state, so only the rule book can judge them */
};

static const struct {
    const char *name;
    unsigned traits;
} types[ENTRY_TYPE_COUNT] = {
    [ENTRY_UNKNOWN] = {NULL, ANY_MOVES},
    [ENTRY_GENESIS] = {"genesis", MIRROR},
    [ENTRY_ROLES] = {"roles", MIRROR},
    [ENTRY_JOIN] = {"join", KEY | ADMISSION},
    [ENTRY_LEAVE] = {"leave", KEY},
    [ENTRY_LIMIT] = {"limit", KEY | ADMISSION},
    [ENTRY_PAY] = {"pay", NOTE},
    [ENTRY_XOUT] = {"xout", NOTE | OUTWARD},
    [ENTRY_XIN] = {"xin", NOTE | INWARD | LEG},
    [ENTRY_REJ] = {"rej", NOTE | INWARD | LEG | REASON},
    [ENTRY_XDONE] = {"xdone", NOTE | OUTWARD | LEG},
    [ENTRY_XUNDO] = {"xundo", NOTE | OUTWARD | LEG | REASON},
    [ENTRY_OPENING] = {"opening", KEY | ACT},
    [ENTRY_RESIGN] = {"resign", KEY | ACT},
    [ENTRY_REFERENCE] = {"reference", KEY},
    [ENTRY_WITHDRAW] = {"withdraw", INVITE | OF_HEART},
    [ENTRY_INVITATION] = {"invitation", INVITE | OF_HEART},
    [ENTRY_PARTNER] = {"partner", OF_HEART},
    [ENTRY_CLEARING] = {"clearing", KEY | ANY_MOVES},
    [ENTRY_ACT] = {"act", ACT | OF_HEART},
    [ENTRY_DECISION] = {"decision", PROPOSAL | OF_HEART},
    [ENTRY_REKEY] = {"rekey", PROPOSAL | KEY | ANY_MOVES},
    [ENTRY_CLOSE] = {"close", PROPOSAL | KEY | ANY_MOVES},
    [ENTRY_FEE] = {"fee", PROPOSAL | ANY_MOVES},
    [ENTRY_FORWARD] = {"forward", KEY | ANY_MOVES},
    [ENTRY_PROJECT_OPEN] = {"project_open", PROPOSAL | ANY_MOVES},
    [ENTRY_PROJECT_PAY] = {"project_pay", ACT | OF_HEART},
    [ENTRY_PROJECT_CLOSE] = {"project_close", ACT | OF_HEART | ANY_MOVES},
    [ENTRY_PROJECT_END] = {"project_end", PROPOSAL | ANY_MOVES},
};

static const char *const results[] = {[DECISION_FAILED] = "failed",
                                      [DECISION_EXPIRED] = "expired",
                                      [DECISION_STARTED] = "started",
                                      [DECISION_DONE] = "done"};

static bool is(const struct entry *entry, enum trait trait)
{
    return types[entry->type].traits & trait;
}

const char *entry_type_name(enum entry_type type)
{
    return types[type].name;
}

bool entry_sets_line(enum entry_type type)
{
    return type == ENTRY_JOIN || type == ENTRY_LEAVE || type == ENTRY_LIMIT;
}

bool entry_concerns_heart(const struct entry *entry)
{
    return is(entry, OF_HEART) || entry->has_invite ||
           (entry->act && entry->act->type == ACT_ADMIT) ||
           (entry->type == ENTRY_ROLES && office_is_governed(entry->office));
}

bool entry_is_ordered_by(const struct entry *entry, const struct key *key)
{
    if (entry->type == ENTRY_PAY || entry->type == ENTRY_XOUT)
        return key_equal(&entry->note->payer, key);
    return (entry->type == ENTRY_OPENING || entry->type == ENTRY_RESIGN) &&
           key_equal(&entry->act->author, key);
}

bool move_of_balance(struct move *move, struct account from, struct account to,
                     struct amount balance)
{
    *move = balance.minor < 0 ? (struct move){to, from, amount_negated(balance)}
                              : (struct move){from, to, balance};
    return balance.minor != 0;
}

bool entry_move(struct move *move, const struct entry *entry)
{
    const struct note *note = entry->note;
    const struct act *act = entry->act;
    switch (entry->type) {
    case ENTRY_GENESIS:
        return move_of_balance(move, ACCOUNT_ORIGIN, ACCOUNT_RESERVE,
                               (struct amount){GENESIS_MINOR});
    case ENTRY_PAY:
        return move_of_balance(move, account_of_key(&note->payer), account_of_key(&note->receiver),
                               note->amount);
    case ENTRY_XOUT:
        return move_of_balance(move, account_of_key(&note->payer), ACCOUNT_WORLD, note->amount);
    case ENTRY_XIN:
        return move_of_balance(move, ACCOUNT_WORLD, account_of_key(&note->receiver),
                               note->to_amount);
    case ENTRY_XUNDO:
        return move_of_balance(move, ACCOUNT_WORLD, account_of_key(&note->payer), note->amount);
    case ENTRY_OPENING:
        return move_of_balance(move, ACCOUNT_ORIGIN, account_of_key(&act->author), act->opening);
    case ENTRY_RESIGN:
        return move_of_balance(move, account_of_key(&act->author), ACCOUNT_RESERVE, act->amount);
    case ENTRY_PROJECT_PAY:
        return move_of_balance(move, account_of_project(&act->subject),
                               account_of_key(&act->member), act->amount);
    default:
        return false;
    }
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

static void drop_act(struct entry *entry)
{
    free((struct act *)TAKE(entry->act));
    event_free((struct event *)TAKE(entry->act_event));
}

void entry_clear(struct entry *entry)
{
    free((char *)entry->type_name);
    free((struct move *)entry->moves);
    free((struct note *)entry->note);
    event_free((struct event *)entry->note_event);
    free((struct seal_name *)entry->seals);
    free((struct link *)entry->partner);
    drop_act(entry);
    *entry = (struct entry){0};
}

static const char *text_at(const cJSON *json, const char *key)
{
    return json_text(json_get(json, key));
}

static struct event *embedded_event(const cJSON *json)
{
    return json_count(json) == EVENT_KEYS ? event_from_json(json) : NULL;
}

static bool read_type(struct entry *entry, const char *name)
{
    if (!name)
        return false;
    for (enum entry_type type = 0; type < ENTRY_TYPE_COUNT && !entry->type; type++)
        if (text_equal(types[type].name, name))
            entry->type = type;
    entry->type_name = entry->type == ENTRY_UNKNOWN ? text_safe(name) : xstrdup(name);
    return true;
}

static bool read_moves(struct entry *entry, const cJSON *list)
{
    if (!cJSON_IsArray(list))
        return false;
    struct move *moves = xreallocarray(NULL, json_count(list), sizeof *moves);
    entry->moves = moves;
    for (const cJSON *json = list->child; json; json = json->next) {
        struct move *move = &moves[entry->move_count++];
        if (!account_parse(&move->from, text_at(json, "from")) ||
            !account_parse(&move->to, text_at(json, "to")) ||
            !amount_from_wire(&move->amount, text_at(json, "amount")) || move->amount.minor == 0)
            return false;
    }
    return true;
}

static bool read_note(struct entry *entry, const cJSON *json)
{
    struct note *note = xmalloc(sizeof *note);
    entry->note = note;
    entry->note_event = embedded_event(json);
    return entry->note_event && note_from_event(note, entry->note_event, NULL);
}

static bool act_suits(const struct entry *entry, const struct act *act)
{
    switch (entry->type) {
    case ENTRY_OPENING:
        return act->opening.minor != 0 && key_equal(&act->author, &entry->key);
    case ENTRY_RESIGN:
        return act->type == ACT_LEAVE && key_equal(&act->author, &entry->key);
    case ENTRY_PROJECT_PAY:
        return act->type == ACT_PROJECT_PAY;
    case ENTRY_PROJECT_CLOSE:
        return act->type == ACT_PROJECT_CLOSE;
    default:
        return true;
    }
}

static bool read_act(struct entry *entry, const cJSON *json, const struct digest *circle)
{
    entry->act_event = embedded_event(json);
    if (!entry->act_event)
        return false;
    struct act *act = xmalloc(sizeof *act);
    entry->act = act;
    if (act_from_event(act, entry->act_event) && digest_equal(&act->circle, circle) &&
        act_suits(entry, act))
        return true;
    drop_act(entry);
    return false;
}

static bool read_leg(struct leg *leg, const cJSON *json)
{
    return digest_from_hex(&leg->circle.id, text_at(json, "circle")) &&
           digest_from_hex(&leg->circle.genesis, text_at(json, "genesis")) &&
           digest_from_hex(&leg->digest, text_at(json, "digest")) &&
           json_int(json_get(json, "height"), &leg->height);
}

static bool read_reason(struct entry *entry, const char *name)
{
    entry->reason = name ? error_from_name(name) : ERROR_NONE;
    return error_is_refusal(entry->reason);
}

/* No rule rests on them, so those that are malformed are only left out. */
static void read_seals(struct entry *entry, const cJSON *list)
{
    struct seal_name *seals = NULL;
    for (const cJSON *json = list ? list->child : NULL; json; json = json->next) {
        struct seal_name name;
        if (json_count(json) == 2 && day_parse(&name.day, json_text(json->child)) &&
            digest_from_hex(&name.digest, json_text(json->child->next)))
            ARRAY_PUSH(seals, entry->seal_count, name);
    }
    entry->seals = seals;
}

static bool read_partner(struct entry *entry, const cJSON *list)
{
    const char *values[PARTNER_VALUES_MAX];
    size_t count = 0;
    if (!cJSON_IsArray(list) || json_count(list) > ARRAY_LEN(values))
        return false;
    for (const cJSON *json = list->child; json; json = json->next)
        if (!(values[count++] = json_text(json)))
            return false;
    struct link *link = xcalloc(1, sizeof *link);
    entry->partner = link;
    return count == 1 ? digest_from_hex(&link->pin.id, values[0])
                      : act_link_from_values(link, values, count);
}

static bool read_result(struct entry *entry, const cJSON *json)
{
    for (size_t result = 0; result < ARRAY_LEN(results); result++) {
        if (text_equal(results[result], text_at(json, "result"))) {
            entry->result = (enum decision_result)result;
            entry->why = refusal_from_name(text_at(json, "why"));
            return (entry->why != REFUSAL_NONE) == (entry->result == DECISION_FAILED);
        }
    }
    return false;
}

/* The keys that only one type has. */
static bool read_own_parts(struct entry *entry, const cJSON *json)
{
    switch (entry->type) {
    case ENTRY_GENESIS:
        entry->act_event = embedded_event(json_get(json, "found"));
        return true;
    case ENTRY_XUNDO:
        read_seals(entry, json_get(json, "seals"));
        return true;
    case ENTRY_REFERENCE:
        return json_int(json_get(json, "joined"), &entry->service.joined_at) &&
               json_int(json_get(json, "published"), &entry->service.published) &&
               json_int(json_get(json, "took_part"), &entry->service.took_part);
    case ENTRY_INVITATION:
        return amount_from_wire(&entry->limit, text_at(json, "limit")) &&
               balance_from_wire(&entry->opening, text_at(json, "opening")) &&
               json_int(json_get(json, "until"), &entry->until);
    case ENTRY_PARTNER:
        return amount_from_wire(&entry->limit, text_at(json, "limit")) &&
               read_partner(entry, json_get(json, "partner"));
    case ENTRY_DECISION:
        return read_result(entry, json);
    case ENTRY_REKEY:
        return key_from_hex(&entry->successor, text_at(json, "to"));
    default:
        return true;
    }
}

static bool read_parts(struct entry *entry, const cJSON *json, const struct digest *circle)
{
    if (is(entry, KEY) && !key_from_hex(&entry->key, text_at(json, "key")))
        return false;
    entry->has_invite =
        is(entry, INVITE | ADMISSION) && key_from_hex(&entry->invite, text_at(json, "invite"));
    bool has_act = is(entry, ACT | ADMISSION) && read_act(entry, json_get(json, "act"), circle);
    return (!is(entry, INVITE) || entry->has_invite) && (!is(entry, ACT) || has_act) &&
           (!is(entry, NOTE) || read_note(entry, json_get(json, "note"))) &&
           (!is(entry, LEG) || read_leg(&entry->leg, json_get(json, "leg"))) &&
           (!is(entry, REASON) || read_reason(entry, text_at(json, "reason"))) &&
           (!is(entry, PROPOSAL) || digest_from_hex(&entry->proposal, text_at(json, "proposal"))) &&
           read_own_parts(entry, json);
}

static bool runs_the_right_way(const struct entry *entry, const struct digest *circle)
{
    const struct note *note = entry->note;
    const struct digest *here = is(entry, INWARD) ? &note->to_circle.id : &note->from_circle;
    const struct digest *there = is(entry, INWARD) ? &note->from_circle : &note->to_circle.id;
    return note->crosses == is(entry, INWARD | OUTWARD) && digest_equal(here, circle) &&
           (!is(entry, LEG) || digest_equal(&entry->leg.circle.id, there));
}

static bool has_its_moves(const struct entry *entry)
{
    struct move move;
    if (!entry_move(&move, entry))
        return entry->move_count == 0 || is(entry, ANY_MOVES);
    return entry->move_count == 1 && account_equal(&entry->moves[0].from, &move.from) &&
           account_equal(&entry->moves[0].to, &move.to) &&
           entry->moves[0].amount.minor == move.amount.minor;
}

bool entry_from_json(struct entry *entry, const cJSON *json, const struct digest *circle,
                     struct error *error)
{
    if (!read_type(entry, text_at(json, "t")) || !read_moves(entry, json_get(json, "moves")))
        return failf(error, ERROR_BROKEN, _("An entry of the block is malformed."));
    bool is_whole = read_parts(entry, json, circle);
    if (entry->type >= ENTRY_OPENING && !(is_whole && has_its_moves(entry))) {
        entry->type = ENTRY_UNKNOWN;
        entry->has_invite = false;
        drop_act(entry);
        return true;
    }
    if (!is_whole)
        return failf(error, ERROR_BROKEN, _("An entry of the block is malformed."));
    if (entry->note && !runs_the_right_way(entry, circle))
        return failf(error, ERROR_BROKEN, _("The block books a note of other circles."));
    if (!has_its_moves(entry))
        return failf(error, ERROR_BROKEN,
                     _("The block moves money otherwise than its entry says."));
    return true;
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

static void put_moves(struct buf *out, const struct entry *entry)
{
    json_open_array(out, "moves");
    for (size_t i = 0; i < entry->move_count; i++) {
        json_open_object(out, NULL);
        json_put_amount(out, "amount", entry->moves[i].amount);
        json_put_text(out, "from", entry->moves[i].from.name);
        json_put_text(out, "to", entry->moves[i].to.name);
        json_close_object(out);
    }
    json_close_array(out);
}

static void put_partner(struct buf *out, const struct link *link)
{
    json_open_array(out, "partner");
    json_put_hex(out, NULL, link->pin.id.bytes, DIGEST_SIZE);
    if (link->hint_count > 0)
        json_put_hex(out, NULL, link->pin.genesis.bytes, DIGEST_SIZE);
    for (size_t i = 0; i < min_size(link->hint_count, ACT_HINTS_MAX); i++)
        json_put_text(out, NULL, link->hints[i].text);
    json_close_array(out);
}

static void put_seals(struct buf *out, const struct entry *entry)
{
    json_open_array(out, "seals");
    for (size_t i = 0; i < entry->seal_count; i++) {
        json_open_array(out, NULL);
        json_put_text(out, NULL, day_text(entry->seals[i].day).text);
        json_put_hex(out, NULL, entry->seals[i].digest.bytes, DIGEST_SIZE);
        json_close_array(out);
    }
    json_close_array(out);
}

void json_put_entry(struct buf *out, const char *key, const struct entry *entry)
{
    enum entry_type type = entry->type;
    json_open_object(out, key);
    if (entry->act_event)
        json_put_event(out, type == ENTRY_GENESIS ? "found" : "act", entry->act_event);
    if (entry->has_invite)
        json_put_hex(out, "invite", entry->invite.bytes, KEY_SIZE);
    if (type == ENTRY_REFERENCE)
        json_put_int(out, "joined", entry->service.joined_at);
    if (is(entry, KEY))
        json_put_hex(out, "key", entry->key.bytes, KEY_SIZE);
    if (is(entry, LEG))
        put_leg(out, &entry->leg);
    if (type == ENTRY_INVITATION || type == ENTRY_PARTNER)
        json_put_amount(out, "limit", entry->limit);
    if (is(entry, MIRROR))
        json_put_tags(out, "mirror", entry->office->mirror);
    put_moves(out, entry);
    if (is(entry, NOTE))
        json_put_event(out, "note", entry->note_event);
    if (type == ENTRY_INVITATION)
        json_put_amount(out, "opening", entry->opening);
    if (is(entry, MIRROR))
        json_put_params(out, "params", entry->office->params);
    if (type == ENTRY_PARTNER)
        put_partner(out, entry->partner);
    if (is(entry, PROPOSAL))
        json_put_hex(out, "proposal", entry->proposal.bytes, DIGEST_SIZE);
    if (type == ENTRY_REFERENCE)
        json_put_int(out, "published", entry->service.published);
    if (is(entry, REASON))
        json_put_text(out, "reason", error_name(entry->reason));
    if (type == ENTRY_DECISION)
        json_put_text(out, "result", results[entry->result]);
    if (entry->seal_count > 0)
        put_seals(out, entry);
    json_put_text(out, "t", types[type].name);
    if (type == ENTRY_REKEY)
        json_put_hex(out, "to", entry->successor.bytes, KEY_SIZE);
    if (type == ENTRY_REFERENCE)
        json_put_int(out, "took_part", entry->service.took_part);
    if (type == ENTRY_INVITATION)
        json_put_int(out, "until", entry->until);
    if (entry->why)
        json_put_text(out, "why", refusal_name(entry->why));
    json_close_object(out);
}
