#include "core/ledger/act.h"

#include "base/hex.h"
#include "base/text.h"
#include "core/nostr/draft.h"

#include <stdio.h>

enum {
    CODE_GROUP = 1000,
    UNGOVERNED_ACT_TTL_S = 259200,
    LINK_VALUES = 2, /* before the hints */
};

/* The tags between `t` and `expires`, in their order. */
enum field {
    SUBJECT = 1 << 0,
    MEMBER = 1 << 1,
    KEY = 1 << 2,
    INVITE = 1 << 3,
    PARTNER = 1 << 4,
    PARTNER_ID = 1 << 5,
    AMOUNT = 1 << 6,
    CREDIT = 1 << 7, /* an amount that may be 0 */
    LIMIT = 1 << 8,
    UNTIL = 1 << 9,
    VOTE = 1 << 10,
    SALT = 1 << 11,
    REQUEST = 1 << 12,
    POP = 1 << 13,
    RELAY = 1 << 14,
    OPERATOR = 1 << 15,
    API = 1 << 16,
    STEWARDS = 1 << 17,
    PARAM = 1 << 18,
    LOST = 1 << 19,
    SEATS = 1 << 20,
    EXPIRES = 1 << 21, /* which any other may have too */
};

static const struct {
    const char *wire;
    const char *name;
    unsigned fields;
    bool needs_notice;
} types[ACT_TYPE_COUNT] = {
    [ACT_JOIN] = {"join", "join", 0, false},
    [ACT_LEAVE] = {"leave", "leave", CREDIT | EXPIRES, false},
    [ACT_OBJECT] = {"object", "object", SUBJECT, false},
    [ACT_PROJECT_PAY] = {"project_pay", "project-pay", SUBJECT | MEMBER | AMOUNT | SALT | EXPIRES,
                         false},
    [ACT_PROJECT_CLOSE] = {"project_close", "project-close", SUBJECT, false},
    [ACT_ADMIT] = {"admit", "admit", MEMBER | LIMIT, false},
    [ACT_INVITE] = {"invite", "invite", INVITE | LIMIT | UNTIL, false},
    [ACT_WITHDRAW] = {"withdraw", "withdraw", INVITE, false},
    [ACT_VOTE] = {"vote", "vote", SUBJECT | VOTE, false},
    [ACT_PROJECT] = {"project_propose", "project", AMOUNT, false},
    [ACT_PROJECT_END] = {"project_end", "project-end", SUBJECT, false},
    [ACT_LIMIT] = {"limit", "limit", MEMBER | LIMIT, false},
    [ACT_PARTNER] = {"partner", "partner", PARTNER | LIMIT, false},
    [ACT_PARTNER_REMOVE] = {"partner", "partner", PARTNER_ID, false},
    [ACT_REKEY] = {"rekey", "rekey", MEMBER | KEY | REQUEST, true},
    [ACT_CLOSE] = {"close", "close", MEMBER, true},
    [ACT_FEE] = {"fee", "fee", AMOUNT, true},
    [ACT_RELAY_ADD] = {"relay_change", "relay", RELAY | OPERATOR, true},
    [ACT_RELAY_REMOVE] = {"relay_change", "relay", RELAY, true},
    [ACT_API] = {"api", "api", API, true},
    [ACT_STEWARDS] = {"stewards", "stewards", STEWARDS, true},
    [ACT_SET] = {"set", "set", PARAM, true},
    [ACT_CIRCLE_KEY] = {"circle_key_change", "circle-key", KEY | POP, true},
    [ACT_WITNESSES] = {"witnesses", "witnesses", SEATS, true},
    [ACT_RECOVERY] = {"recovery", "recovery", LOST | SEATS, false},
};

bool act_is_proposal(enum act_type type)
{
    return type >= ACT_PROJECT;
}

bool act_needs_notice(enum act_type type)
{
    return types[type].needs_notice;
}

bool act_awaits_outside(enum act_type type)
{
    return type == ACT_RELAY_ADD || type == ACT_WITNESSES;
}

bool act_allows_veto(enum act_type type)
{
    return type == ACT_WITNESSES || type == ACT_RECOVERY;
}

size_t act_votes_needed(enum act_type type, const struct stewards *stewards)
{
    return max_size(stewards->required, act_allows_veto(type) ? EXCEPTION_VOTES_MIN : 0);
}

int64_t act_lifetime(const struct office *office)
{
    return office_is_governed(office) ? office->params.act_ttl_s : UNGOVERNED_ACT_TTL_S;
}

const char *act_type_name(enum act_type type)
{
    return types[type].name;
}

/* `first` is a value to put before the link's, or NULL. */
static void write_link(struct draft *draft, const char *name, const char *first,
                       const struct link *link)
{
    struct hex_text id = digest_hex(&link->pin.id);
    struct hex_text genesis = digest_hex(&link->pin.genesis);
    const char *values[2 + LINK_VALUES + ACT_HINTS_MAX] = {name, first};
    size_t count = first ? 2 : 1;
    values[count++] = id.text;
    values[count++] = genesis.text;
    for (size_t i = 0; i < min_size(link->hint_count, ACT_HINTS_MAX); i++)
        values[count++] = link->hints[i].text;
    draft_copy_tag(draft, &(struct tag){values, count});
}

static void write_join(struct draft *draft, const struct act *act)
{
    if (act->replaces) {
        draft_tag(draft, "replacing", key_hex(&act->member).text, NULL);
        return;
    }
    if (act->has_invite)
        draft_tag(draft, "invite", key_hex(&act->invite).text, signature_hex(&act->proof).text,
                  NULL);
    if (act->has_invite && act->opening.minor != 0)
        draft_tag(draft, "opening", amount_wire(act->opening).text, NULL);
    if (act->reference > 0)
        write_link(draft, "reference", tag_number(act->reference).text, &act->link);
}

static void write_fields(struct draft *draft, const struct act *act, unsigned fields)
{
    if (fields & SUBJECT)
        draft_tag(draft, "e", digest_hex(&act->subject).text, NULL);
    if (fields & MEMBER)
        draft_tag(draft, "p", key_hex(&act->member).text, NULL);
    if (fields & KEY)
        draft_tag(draft, "key", key_hex(&act->key).text, NULL);
    if (fields & INVITE)
        draft_tag(draft, "invite", key_hex(&act->invite).text, NULL);
    if (fields & PARTNER)
        write_link(draft, "partner", NULL, &act->link);
    if (fields & PARTNER_ID)
        draft_tag(draft, "partner", digest_hex(&act->link.pin.id).text, NULL);
    if (fields & (AMOUNT | CREDIT | LIMIT))
        draft_tag(draft, fields & LIMIT ? "limit" : "amount", amount_wire(act->amount).text, NULL);
    if (fields & UNTIL)
        draft_tag(draft, "until", tag_number(act->until).text, NULL);
    if (fields & VOTE)
        draft_tag(draft, "vote", act->is_for ? "for" : "against", NULL);
    if (fields & SALT) {
        struct hex_text salt;
        hex_encode(salt.text, act->salt.bytes, SALT_SIZE);
        draft_tag(draft, "salt", salt.text, NULL);
    }
    if (fields & REQUEST)
        draft_tag(draft, "request", tag_number(act->asked_at).text, signature_hex(&act->proof).text,
                  NULL);
    if (fields & POP)
        draft_tag(draft, "pop", signature_hex(&act->proof).text, NULL);
    if (fields & RELAY)
        draft_tag(draft, "relay", act->url.text, fields & OPERATOR ? act->relay_operator : NULL,
                  NULL);
    if (fields & API)
        draft_tag(draft, "api", act->url.text, NULL);
    if (fields & STEWARDS)
        stewards_to_tags(draft, &act->stewards);
    if (fields & PARAM)
        draft_tag(draft, "param", param_rule(act->param)->name, tag_number(act->value).text, NULL);
    if (fields & LOST)
        draft_tag(draft, "block", tag_number(act->height).text, digest_hex(&act->subject).text,
                  key_hex(&act->member).text, NULL);
    for (size_t i = 0; fields & SEATS && i < act->seat_count; i++)
        seat_to_tag(draft, &act->seats[i]);
}

struct event *act_to_event(const struct act *act)
{
    SCOPED(draft) draft = {.kind = KIND_ACT, .created_at = act->created_at};
    draft_tag(&draft, "c", digest_hex(&act->circle).text, NULL);
    draft_tag(&draft, "t", types[act->type].wire, NULL);
    if (act->type == ACT_JOIN)
        write_join(&draft, act);
    write_fields(&draft, act, types[act->type].fields);
    if (act->expires > 0 && !act->replaces)
        draft_tag(&draft, "expires", tag_number(act->expires).text, NULL);
    draft_tag(&draft, "v", PROTOCOL_VERSION, NULL);
    return draft_event(&draft, &act->author);
}

bool act_link_from_values(struct link *link, const char *const *values, size_t count)
{
    *link = (struct link){0};
    if (count < LINK_VALUES + ACT_HINTS_MIN || count > LINK_VALUES + ACT_HINTS_MAX)
        return false;
    for (size_t i = LINK_VALUES; i < count; i++)
        if (!url_parse(&link->hints[link->hint_count++], values[i], URL_RELAY, NULL))
            return false;
    return digest_from_hex(&link->pin.id, values[0]) &&
           digest_from_hex(&link->pin.genesis, values[1]);
}

static bool read_link(struct link *link, const struct tag *tag, size_t start)
{
    return tag && tag->count > start &&
           act_link_from_values(link, tag->values + start, tag->count - start);
}

static bool read_join(struct act *act, struct tags tags)
{
    const struct tag *invite = tags_one(tags, "invite");
    const struct tag *reference = tags_one(tags, "reference");
    const char *opening = tags_text(tags, "opening");
    act->replaces = tags_key(tags, "replacing", &act->member);
    act->has_invite = key_from_hex(&act->invite, tag_value(invite, 1));
    return (!invite || signature_from_hex(&act->proof, tag_value(invite, 2))) &&
           (!opening || balance_from_wire(&act->opening, opening)) &&
           (!reference ||
            (tag_int(reference, 1, &act->reference) && read_link(&act->link, reference, 2)));
}

static bool read_url(struct url *url, const char *text, enum url_use use)
{
    return text && url_parse(url, text, use, NULL);
}

static bool read_seats(struct act *act, struct tags tags)
{
    if (tags_count(tags, "signer") > (act->type == ACT_RECOVERY ? 1 : SIGNERS_MAX))
        return false;
    for (size_t i = 0; i < tags.count; i++)
        if (tag_is(&tags.items[i], "signer") &&
            !seat_from_tag(&act->seats[act->seat_count++], &tags.items[i]))
            return false;
    return true;
}

static bool read_lost_block(struct act *act, const struct tag *tag)
{
    return tag_int(tag, 1, &act->height) && digest_from_hex(&act->subject, tag_value(tag, 2)) &&
           key_from_hex(&act->member, tag_value(tag, 3));
}

static bool read_field(struct act *act, struct tags tags, enum field field)
{
    const char *second;
    switch (field) {
    case SUBJECT:
        return digest_from_hex(&act->subject, tags_text(tags, "e"));
    case MEMBER:
        return tags_key(tags, "p", &act->member);
    case KEY:
        return tags_key(tags, "key", &act->key);
    case INVITE:
        return tags_key(tags, "invite", &act->invite);
    case PARTNER:
        return read_link(&act->link, tags_one(tags, "partner"), 1);
    case PARTNER_ID:
        return digest_from_hex(&act->link.pin.id, tags_text(tags, "partner"));
    case AMOUNT:
    case CREDIT:
        return amount_from_wire(&act->amount, tags_text(tags, "amount")) &&
               (act->amount.minor > 0 || field == CREDIT);
    case LIMIT:
        return amount_from_wire(&act->amount, tags_text(tags, "limit"));
    case UNTIL:
        return tags_int(tags, "until", &act->until);
    case VOTE:
        act->is_for = text_equal(tags_text(tags, "vote"), "for");
        return true;
    case SALT:
        return hex_decode(act->salt.bytes, SALT_SIZE, tags_text(tags, "salt"));
    case REQUEST:
        return tags_int(tags, "request", &act->asked_at) &&
               signature_from_hex(&act->proof, tag_value(tags_one(tags, "request"), 2));
    case POP:
        return signature_from_hex(&act->proof, tags_text(tags, "pop"));
    case RELAY:
        return read_url(&act->url, tags_text(tags, "relay"), URL_RELAY);
    case OPERATOR:
        second = tag_value(tags_one(tags, "relay"), 2);
        text_copy(act->relay_operator, sizeof act->relay_operator, second ? second : "");
        return act->relay_operator[0] != '\0';
    case API:
        return read_url(&act->url, tags_text(tags, "api"), URL_API);
    case STEWARDS:
        return stewards_from_tags(&act->stewards, tags);
    case PARAM:
        return param_from_name(&act->param, tags_text(tags, "param")) &&
               tag_int(tags_one(tags, "param"), 2, &act->value);
    case LOST:
        return read_lost_block(act, tags_one(tags, "block"));
    case SEATS:
        return read_seats(act, tags);
    case EXPIRES:
        return act->expires > 0;
    }
    return false;
}

/* It must be to the byte what we would write, so nothing else can hide in it. */
static bool read_as(struct act *act, const struct event *event, enum act_type type)
{
    struct tags tags = event_tags(event);
    *act = (struct act){
        .type = type, .id = event->id, .author = event->author, .created_at = event->created_at};
    if (!digest_from_hex(&act->circle, tags_text(tags, "c")) ||
        (tags_int(tags, "expires", &act->expires) && act->expires <= act->created_at) ||
        (type == ACT_JOIN && !read_join(act, tags)))
        return false;
    for (unsigned field = 1; field <= types[type].fields; field <<= 1)
        if (types[type].fields & field && !read_field(act, tags, field))
            return false;
    OWNED(event) *written = act_to_event(act);
    return tags_equal(event_tags(written), tags);
}

bool act_from_event(struct act *act, const struct event *event)
{
    if (!event_keeps_rules(event, KIND_ACT) || event->content[0] ||
        event_size(event) > ACT_SIZE_MAX)
        return false;
    const char *wire = tags_text(event_tags(event), "t");
    for (enum act_type type = 0; type < ACT_TYPE_COUNT; type++)
        if (text_equal(types[type].wire, wire) && read_as(act, event, type))
            return true;
    return false;
}

struct digest act_invite_message(const struct act *join)
{
    return digest_of_fields("lb-join/3", digest_hex(&join->circle).text,
                            key_hex(&join->author).text, amount_wire(join->opening).text, NULL);
}

struct digest act_pop_message(const struct digest *circle, const struct key *key,
                              int64_t created_at)
{
    return digest_of_fields("lb-circle-key/3", digest_hex(circle).text, key_hex(key).text,
                            tag_number(created_at).text, NULL);
}

bool act_is_signed(const struct act *act, const struct event *event)
{
    if (!event_is_authentic(event))
        return false;
    for (size_t i = 0; i < act->seat_count; i++)
        if (act->seats[i].offered_at > 0 && !offer_holds(&act->seats[i], &act->circle))
            return false;
    if (act->has_invite) {
        struct digest message = act_invite_message(act);
        return signature_holds(&act->proof, &act->invite, &message);
    }
    if (act->type == ACT_CIRCLE_KEY) {
        struct digest message = act_pop_message(&act->circle, &act->key, act->created_at);
        return signature_holds(&act->proof, &act->key, &message);
    }
    if (act->type != ACT_REKEY)
        return true;
    OWNED(event) *request = act_to_event(&(struct act){.type = ACT_JOIN,
                                                       .circle = act->circle,
                                                       .author = act->key,
                                                       .created_at = act->asked_at,
                                                       .replaces = true,
                                                       .member = act->member});
    return signature_holds(&act->proof, &act->key, &request->id);
}

bool act_rekey(struct act *rekey, const struct event *request)
{
    struct act join;
    if (!act_from_event(&join, request) || !join.replaces || !act_is_signed(&join, request))
        return false;
    rekey->type = ACT_REKEY;
    rekey->member = join.member;
    rekey->key = join.author;
    rekey->asked_at = join.created_at;
    rekey->proof = request->signature;
    return true;
}

struct event *act_found(const struct key *founder, const struct key *proposer, int64_t now)
{
    SCOPED(draft) draft = {.kind = KIND_ACT, .created_at = now};
    draft_tag(&draft, "c", "", NULL);
    draft_tag(&draft, "t", "found", NULL);
    draft_tag(&draft, "proposer", key_hex(proposer).text, NULL);
    draft_tag(&draft, "v", PROTOCOL_VERSION, NULL);
    return draft_event(&draft, founder);
}

bool act_is_found(const struct event *event, const struct digest *circle, struct key *proposer)
{
    struct tags tags = event_tags(event);
    return digest_equal(&event->id, circle) && event_is_authentic(event) &&
           event_keeps_rules(event, KIND_ACT) && event_size(event) <= MIRROR_SIZE_MAX &&
           text_equal(tags_text(tags, "c"), "") && tag_is(&tags.items[0], "c") &&
           text_equal(tags_text(tags, "t"), "found") && tags_key(tags, "proposer", proposer);
}

struct event *act_join(const struct digest *circle, const struct key *applicant, int64_t now)
{
    return act_to_event(&(struct act){
        .type = ACT_JOIN, .circle = *circle, .author = *applicant, .created_at = now});
}

bool act_is_join(const struct event *event, const struct digest *circle)
{
    struct tags tags = event_tags(event);
    return event_keeps_rules(event, KIND_ACT) && tags_name_digest(tags, "c", circle) &&
           text_equal(tags_text(tags, "t"), "join");
}

struct waiting_code act_waiting_code(const struct digest *circle, const struct key *applicant)
{
    struct digest digest =
        digest_of_fields("krog-waiting/1", digest_hex(circle).text, key_hex(applicant).text, NULL);
    uint32_t number = 0;
    for (size_t i = 0; i < sizeof number; i++)
        number = number << 8 | digest.bytes[i];
    struct waiting_code code;
    snprintf(code.text, sizeof code.text, "%03u-%03u", number / CODE_GROUP % CODE_GROUP,
             number % CODE_GROUP);
    return code;
}
