#include "support/commune.h"

#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/mirror.h"
#include "support/vectors.h"

static void insist(bool condition, const char *what)
{
    if (!condition)
        fatal(what);
}

static struct signer *signer_of_number(int64_t number)
{
    struct digest digest = digest_of_fields("commune", tag_number(number).text, NULL);
    OWNED(secret) *hex = secret_of(digest_hex(&digest).text);
    return signer_import(hex, NULL, NULL);
}

struct key commune_key(const struct commune *commune, size_t who)
{
    return *signer_key(commune->people[who]);
}

int64_t commune_balance(const struct commune *commune, struct account account)
{
    const struct line *line = trial_line(commune->trial, &account);
    return line ? line->balance.minor : 0;
}

struct event *commune_witness(const struct commune *commune, struct proposal *proposal)
{
    const struct office *office = commune->state.office;
    const struct signer *author = commune->witness;
    for (size_t i = 0; i <= PEOPLE_MAX; i++) {
        const struct signer *signer = i < PEOPLE_MAX ? commune->people[i] : commune->witness;
        if (office ? !office_has_signer(office, signer_key(signer)) : signer != commune->witness)
            continue;
        struct signature signature = signer_sign(signer, &proposal->to_sign);
        witness_add(&proposal->draft, signer_key(signer), &signature);
        if (key_equal(signer_key(signer), &proposal->author))
            author = signer;
    }
    struct event *event = draft_event(&proposal->draft, &proposal->author);
    signer_sign_event(author, event);
    return event;
}

/* Whether `b` has each trace of the kind that `a` has. */
static bool has_traces(const struct trace_set *a, const struct trace_set *b, enum trace_kind kind)
{
    for (size_t i = 0; i < a->capacity; i++) {
        const struct trace *trace = &a->slots[i];
        const struct trace *other = trace_set_get(b, &trace->name);
        if (trace->size > 0 && (!kind || trace->name.bytes[0] == kind) &&
            !(other && other->size == trace->size &&
              memcmp(other->bytes, trace->bytes, trace->size) == 0))
            return false;
    }
    return true;
}

static void compare_hearts(const struct state *whole, const struct state *followed)
{
    static const enum trace_kind kinds[] = {
        TRACE_INVITATION, TRACE_PARTNER,      TRACE_AGENDA, TRACE_PROJECT, TRACE_LAST_ACT,
        TRACE_GRANTS,     TRACE_PROJECT_SALT, TRACE_FEES,   TRACE_SEAT,    TRACE_DEPUTY};
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
        insist(has_traces(&whole->traces, &followed->traces, kinds[i]) &&
                   has_traces(&followed->traces, &whole->traces, kinds[i]),
               "a wallet sees another Heart");
    size_t count;
    AUTO_FREE struct agendum *agenda = heart_agenda(whole, &count);
    for (size_t i = 0; i < count; i++) {
        struct heart_proposal ours;
        struct heart_proposal theirs;
        insist(heart_proposal(&ours, whole, &agenda[i].id) &&
                   heart_proposal(&theirs, followed, &agenda[i].id) &&
                   ours.status == theirs.status && ours.number == theirs.number &&
                   memcmp(ours.votes, theirs.votes, sizeof ours.votes) == 0,
               "a wallet sees other votes");
    }
    insist(!office_is_governed(whole->office) || whole->office->height == followed->office->height,
           "a wallet sees another office");
}

/* `booked` is what the booker made of it, or NULL for block 1. */
static void take_block(struct commune *commune, struct judgement *judgement,
                       const struct effect *booked)
{
    SCOPED(effect) judged = {0};
    struct error *why = &judgement->why;
    const struct block *block = judgement->block;
    insist(block && rules_judge(&commune->audited, block, &judged, why), why->message);
    insist(event_size(block->event) < EVENT_WRITTEN_MAX, "a block is too large");
    insist(!booked || (memcmp(&booked->tip, &judged.tip, sizeof judged.tip) == 0 &&
                       has_traces(&booked->traces, &judged.traces, 0) &&
                       has_traces(&judged.traces, &booked->traces, 0)),
           "an audit comes to another state");
    state_advance(&commune->audited, &judged);
    state_advance(&commune->state, booked ? booked : &judged);
    if (block_line(block, &ACCOUNT_ORIGIN))
        insist(heart_follow(&commune->followed, block, why), why->message);
    compare_hearts(&commune->state, &commune->followed);
    ARRAY_PUSH(commune->blocks, commune->block_count, TAKE(judgement->block));
}

static void begin_block(struct commune *commune)
{
    commune->trial =
        trial_new(&commune->state, commune->now, (struct day){commune->now / SECONDS_PER_DAY});
}

const struct block *commune_wait(struct commune *commune, int64_t seconds)
{
    SCOPED(effect) effect = {0};
    SCOPED(proposal) proposal =
        trial_close(commune->trial, &commune->state.office->signers[commune->author], &effect);
    trial_free(commune->trial);
    OWNED(event) *event = commune_witness(commune, &proposal);
    SCOPED(judgement) judgement = block_verify(commune->state.office, event, NULL);
    take_block(commune, &judgement, &effect);
    commune->now += seconds;
    begin_block(commune);
    return commune->blocks[commune->block_count - 1];
}

static void found(struct commune *commune)
{
    OWNED(signer) *founder = signer_of_number(PEOPLE_MAX + 1);
    OWNED(signer) *circle = signer_of_number(PEOPLE_MAX + 2);
    const struct key *witness = signer_key(commune->witness);
    struct charter charter = {.code = "commune",
                              .name = "Commune",
                              .currency = {"EUR"},
                              .tz = "UTC",
                              .tzdata = "2026a",
                              .circle_key = *signer_key(circle),
                              .rate_source = "none",
                              .rate_description = "None",
                              .roster = {.signers = {{*witness, "commune"}},
                                         .signer_count = 1,
                                         .proposer = *witness,
                                         .relays = {{"wss://north.example", "north"},
                                                    {"wss://east.example", "east"},
                                                    {"wss://south.example", "south"},
                                                    {"wss://west.example", "west"}},
                                         .relay_count = 4,
                                         .api = "https://node.example",
                                         .params = PARAMS_DEFAULT}};
    OWNED(event) *act = act_found(signer_key(founder), witness, commune->now);
    signer_sign_event(founder, act);
    OWNED(office) *office = mirror_found(act, &charter, NULL);
    OWNED(builder) *builder =
        builder_new_first(office, act, commune->now, (struct day){commune->now / SECONDS_PER_DAY});
    SCOPED(proposal) proposal = builder_close_by(builder, witness);
    OWNED(event) *event = commune_witness(commune, &proposal);
    commune->pin = (struct pin){act->id, proposal.tip.digest};
    SCOPED(judgement) judgement = block_verify_first(&commune->pin, event);
    take_block(commune, &judgement, NULL);
}

struct commune *commune_new(void)
{
    struct commune *commune = xcalloc(1, sizeof *commune);
    commune->now = COMMUNE_START;
    commune->witness = signer_of_number(PEOPLE_MAX);
    for (int64_t i = 0; i < PEOPLE_MAX; i++)
        commune->people[i] = signer_of_number(i);
    found(commune);
    begin_block(commune);
    for (size_t who = 0; who < STRANGER; who++) {
        struct entry join = {ENTRY_JOIN, .key = commune_key(commune, who),
                             .limit = {COMMUNE_LIMIT}};
        insist(!rules_book(commune->trial, &join, NULL), "a member can't join");
    }
    commune_wait(commune, 1);
    return commune;
}

void commune_appoint(struct commune *commune)
{
    struct roster roster = mirror_roster(commune->state.office);
    roster.params = params_governed(roster.params, (struct amount){COMMUNE_LIMIT}, false);
    roster.params.change_notice_s = COMMUNE_NOTICE_S;
    roster.stewards = (struct stewards){
        {commune_key(commune, ANA), commune_key(commune, BOR), commune_key(commune, CENE)}, 3, 2};
    OWNED(office) *office =
        mirror_amend(commune->state.office, &roster, commune->state.tip.height + 1, NULL);
    insist(!rules_book(commune->trial, &(struct entry){ENTRY_ROLES, .office = office}, NULL),
           "the Heart can't be appointed");
    commune_wait(commune, 1);
}

struct commune *commune_new_governed(void)
{
    struct commune *commune = commune_new();
    commune_appoint(commune);
    return commune;
}

void commune_free(struct commune *commune)
{
    trial_free(commune->trial);
    state_clear(&commune->state);
    state_clear(&commune->audited);
    state_clear(&commune->followed);
    signer_free(commune->witness);
    for (size_t i = 0; i < PEOPLE_MAX; i++)
        signer_free(commune->people[i]);
    for (size_t i = 0; i < commune->block_count; i++)
        block_free(commune->blocks[i]);
    free(commune->blocks);
    event_free(commune->act);
    free(commune);
}

const struct event *commune_sign(struct commune *commune, size_t who, struct act act)
{
    act.author = commune_key(commune, who);
    if (digest_equal(&act.circle, &(struct digest){0}))
        act.circle = commune->pin.id;
    if (act.created_at == 0)
        act.created_at = commune->now;
    event_free(commune->act);
    commune->act = act_to_event(&act);
    signer_sign_event(commune->people[who], commune->act);
    return commune->act;
}

enum refusal commune_act(struct commune *commune, size_t who, struct act act)
{
    return rules_book_act(commune->trial, commune_sign(commune, who, act), NULL);
}

enum refusal commune_vote(struct commune *commune, size_t who, struct digest proposal, bool is_for)
{
    return commune_act(commune, who, (struct act){ACT_VOTE, .subject = proposal, .is_for = is_for});
}

struct event *commune_note(struct commune *commune, struct note *note, size_t payer,
                           size_t receiver, int64_t amount, const struct link *circle)
{
    *note = (struct note){.payer = commune_key(commune, payer),
                          .receiver = commune_key(commune, receiver),
                          .from_circle = commune->pin.id,
                          .crosses = circle != NULL,
                          .to_circle = circle ? circle->pin : (struct pin){.id = commune->pin.id},
                          .amount = {amount},
                          .to_amount = {amount},
                          .created_at = commune->now,
                          .expires = commune->now + PARAMS_DEFAULT.note_ttl_s};
    for (; circle && note->hint_count < circle->hint_count; note->hint_count++)
        note->hints[note->hint_count] = circle->hints[note->hint_count];
    commune->salts++;
    memcpy(note->salt.bytes, &commune->salts, sizeof commune->salts);
    struct event *event = note_to_event(note);
    signer_sign_event(commune->people[payer], event);
    note->id = event->id;
    return event;
}

enum refusal commune_pay(struct commune *commune, size_t payer, size_t receiver, int64_t amount)
{
    struct note note;
    OWNED(event) *event = commune_note(commune, &note, payer, receiver, amount, NULL);
    return rules_book(commune->trial,
                      &(struct entry){ENTRY_PAY, .note = &note, .note_event = event}, NULL);
}

struct act commune_invited(const struct commune *commune, size_t who, size_t token, int64_t opening)
{
    struct act join = {ACT_JOIN,
                       .circle = commune->pin.id,
                       .author = commune_key(commune, who),
                       .has_invite = true,
                       .invite = commune_key(commune, token),
                       .opening = {opening}};
    struct digest message = act_invite_message(&join);
    join.proof = signer_sign(commune->people[token], &message);
    return join;
}

struct act commune_rekey(struct commune *commune, size_t lost, size_t heir)
{
    struct act request = {ACT_JOIN, .replaces = true, .member = commune_key(commune, lost)};
    struct act rekey = {0};
    insist(act_rekey(&rekey, commune_sign(commune, heir, request)), "a request is malformed");
    return rekey;
}

struct seat commune_offer(const struct commune *commune, size_t who, const char *api)
{
    struct seat seat = {commune_key(commune, who), .offered_at = commune->now};
    text_copy(seat.operator_name, sizeof seat.operator_name, tag_number((int64_t)who).text);
    text_copy(seat.api, sizeof seat.api, api);
    OWNED(event) *offer = offer_to_event(&seat, &commune->pin.id);
    signer_sign_event(commune->people[who], offer);
    insist(offer_from_event(&seat, offer, &commune->pin.id), "an offer is malformed");
    return seat;
}

struct link commune_neighbour(uint8_t number)
{
    struct link link = {.pin = {{{number, 1}}, {{number, 2}}}, .hint_count = 2};
    insist(url_parse(&link.hints[0], "wss://one.example", URL_RELAY, NULL) &&
               url_parse(&link.hints[1], "wss://two.example", URL_RELAY, NULL),
           "a hint is malformed");
    return link;
}
