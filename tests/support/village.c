#include "support/village.h"

#include "base/clock.h"
#include "base/memory.h"
#include "core/ledger/mirror.h"
#include "core/rules/rules.h"
#include "keys/signer.h"
#include "support/seeded.h"

enum {
    MEMBERS = 6,
    LIMIT = 1000,
    WAITING_MAX = 3,
    FOUNDED_AT = 1790000000,
    HEIGHTS_KEPT = 64,
};

struct payment {
    struct note note;
    struct event *event;
    size_t payer;
    size_t receiver;
};

struct built {
    struct village_block shown; /* first, so that one pointer is the other */
    int64_t height;
    bool is_published;
    struct block *block;
    struct effect effect;
};

struct village {
    uint64_t seed;
    struct key members[MEMBERS];
    struct state base; /* below all that is still worked on */
    struct built **built;
    size_t built_count;
    int64_t height;
    struct payment waiting[WAITING_MAX];
    size_t waiting_count;
    int64_t balances[MEMBERS]; /* summed here from the confirmed notes, apart from the ledger */
    size_t confirmed;
};

static void insist(bool holds)
{
    if (!holds)
        fatal("the village's ledger could not be built");
}

static struct day day_at(int64_t at)
{
    return (struct day){at / SECONDS_PER_DAY};
}

static struct key new_key(void)
{
    OWNED(signer) *signer = signer_generate(NULL);
    return *signer_key(signer);
}

/* Signatures are checked before the rule book is asked, so these blocks and notes need none. */
static struct block *block_of(const struct pin *pin, const struct proposal *proposal)
{
    OWNED(event) *event = draft_event(&proposal->draft, &proposal->author);
    return block_reopen(pin, event, 0);
}

static void found(struct village *village, size_t witnesses)
{
    static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g"};
    static const char *const urls[] = {"wss://a.invalid", "wss://b.invalid", "wss://c.invalid",
                                       "wss://d.invalid"};
    struct charter charter = {.code = "village",
                              .name = "Village",
                              .currency = {"EUR"},
                              .tz = "UTC",
                              .tzdata = "2026a",
                              .circle_key = new_key(),
                              .rate_source = "none",
                              .rate_description = "None",
                              .roster = {.api = "https://a.invalid", .params = PARAMS_DEFAULT}};
    struct roster *roster = &charter.roster;
    for (size_t i = 0; i < witnesses; i++)
        roster->signers[roster->signer_count++] = (struct roster_signer){new_key(), names[i]};
    for (size_t i = 0; i < ARRAY_LEN(urls); i++)
        roster->relays[roster->relay_count++] = (struct roster_relay){urls[i], names[i]};
    roster->proposer = roster->signers[0].key;
    OWNED(signer) *founder = signer_generate(NULL);
    OWNED(event) *act = act_found(signer_key(founder), &roster->proposer, FOUNDED_AT);
    signer_sign_event(founder, act);
    OWNED(office) *office = mirror_found(act, &charter, NULL);
    insist(office != NULL);
    OWNED(builder) *builder = builder_new_first(office, act, FOUNDED_AT, day_at(FOUNDED_AT));
    SCOPED(proposal) proposal = builder_close_by(builder, &roster->proposer);
    OWNED(block) *block = block_of(&(struct pin){office->pin.id, proposal.tip.digest}, &proposal);
    insist(block && rules_apply(&village->base, block, NULL));
}

struct village *village_new(size_t witnesses, uint64_t seed)
{
    struct village *village = xcalloc(1, sizeof *village);
    village->seed = seed;
    found(village, witnesses);
    OWNED(trial) *trial = trial_new(&village->base, FOUNDED_AT, day_at(FOUNDED_AT));
    for (size_t i = 0; i < MEMBERS; i++) {
        village->members[i] = new_key();
        struct entry join = {.type = ENTRY_JOIN, .key = village->members[i], .limit = {LIMIT}};
        insist(rules_book(trial, &join, NULL) == REFUSAL_NONE);
    }
    SCOPED(effect) effect = {0};
    SCOPED(proposal) proposal = trial_close(trial, &village->base.office->proposer, &effect);
    state_advance(&village->base, &effect);
    village->height = village->base.tip.height;
    return village;
}

static void built_free(struct built *built)
{
    block_free(built->block);
    effect_clear(&built->effect);
    free(built);
}

void village_free(struct village *village)
{
    for (size_t i = 0; i < village->built_count; i++)
        built_free(village->built[i]);
    for (size_t i = 0; i < village->waiting_count; i++)
        event_free(village->waiting[i].event);
    free(village->built);
    state_clear(&village->base);
    free(village);
}

int64_t village_height(const struct village *village)
{
    return village->height;
}

int64_t village_founded_at(const struct village *village)
{
    return village->base.office->at;
}

/* The state after the published block at that height. It borrows `steps`. */
static const struct state *state_at(const struct village *village, int64_t height,
                                    struct state steps[HEIGHTS_KEPT])
{
    const struct state *state = &village->base;
    for (size_t i = 0; i < village->built_count && state->tip.height < height; i++) {
        if (village->built[i]->is_published) {
            *steps = state_after(state, &village->built[i]->effect);
            state = steps++;
        }
    }
    return state;
}

static struct payment new_payment(struct village *village, int64_t amount, int64_t now)
{
    size_t payer = (size_t)seeded_below(&village->seed, MEMBERS);
    size_t receiver = (payer + 1 + (size_t)seeded_below(&village->seed, MEMBERS - 1)) % MEMBERS;
    struct payment payment = {.payer = payer,
                              .receiver = receiver,
                              .note = {.payer = village->members[payer],
                                       .receiver = village->members[receiver],
                                       .from_circle = village->base.office->pin.id,
                                       .amount = {amount},
                                       .created_at = now,
                                       .expires = now + village->base.office->params.note_ttl_s}};
    for (size_t i = 0; i < SALT_SIZE; i++)
        payment.note.salt.bytes[i] = (uint8_t)seeded_below(&village->seed, 256);
    payment.event = note_to_event(&payment.note);
    insist(note_from_event(&payment.note, payment.event, NULL));
    return payment;
}

static struct entry entry_of(const struct payment *payment)
{
    return (struct entry){.type = ENTRY_PAY, .note = &payment->note, .note_event = payment->event};
}

static bool has_cover(const struct village *village, const struct payment *payment)
{
    return village->balances[payment->payer] - payment->note.amount.minor >= -LIMIT;
}

static void drop_waiting(struct village *village, size_t index)
{
    event_free(village->waiting[index].event);
    village->waiting[index] = village->waiting[--village->waiting_count];
}

/* A note that waits is never dropped while a block holds it, since that may yet be published. */
static bool is_in_open_block(const struct village *village, const struct payment *payment)
{
    for (size_t i = 0; i < village->built_count; i++) {
        if (village->built[i]->height > village->height &&
            block_entry(village->built[i]->block, ENTRY_PAY, &payment->note.id))
            return true;
    }
    return false;
}

void village_pay(struct village *village, int64_t now)
{
    for (size_t i = village->waiting_count; i-- > 0;) {
        const struct payment *payment = &village->waiting[i];
        if ((payment->note.expires < now || !has_cover(village, payment)) &&
            !is_in_open_block(village, payment))
            drop_waiting(village, i);
    }
    if (village->waiting_count < WAITING_MAX)
        village->waiting[village->waiting_count++] =
            new_payment(village, 1 + seeded_below(&village->seed, LIMIT), now);
}

bool village_has_bookable(const struct village *village, int64_t now)
{
    for (size_t i = 0; i < village->waiting_count; i++) {
        const struct payment *payment = &village->waiting[i];
        if (note_is_due(&payment->note, now) && has_cover(village, payment))
            return true;
    }
    return false;
}

/* A block that is sound by itself, but starts from a balance that its payer never had. */
static struct proposal propose_from_thin_air(struct village *village, const struct state *state,
                                             const struct key *author, int64_t at)
{
    struct payment payment = new_payment(village, 1, at);
    OWNED(event) *event = payment.event;
    struct entry entry = entry_of(&payment);
    struct move move;
    insist(entry_move(&move, &entry));
    entry.moves = &move;
    entry.move_count = 1;
    struct line richer = *tree_line(state->tree, &move.from);
    richer.balance.minor += LIMIT;
    line_set_value(&richer);
    OWNED(tree) *tree = tree_with(state->tree, &richer, 1);
    OWNED(builder) *builder = builder_new(state->office, &state->tip, tree, at, day_at(at));
    insist(builder_put(builder, &entry, 1, EVENT_WRITTEN_MAX) == BUILDER_ADDED);
    return builder_close_by(builder, author);
}

static struct proposal propose(const struct village *village, const struct state *state,
                               const struct key *author, int64_t at)
{
    OWNED(trial) *trial = trial_new(state, at, day_at(at));
    for (size_t i = 0; i < village->waiting_count; i++) {
        struct entry entry = entry_of(&village->waiting[i]);
        insist(rules_book(trial, &entry, NULL) != REFUSAL_MALFORMED);
    }
    SCOPED(effect) effect = {0};
    return trial_close(trial, author, &effect);
}

const struct village_block *village_build(struct village *village, int64_t height, size_t author,
                                          int64_t now, bool cheats)
{
    struct state steps[HEIGHTS_KEPT];
    const struct state *state = state_at(village, height - 1, steps);
    const struct key *key = &state->office->signers[author];
    int64_t at = max_int64(now, state->tip.at);
    SCOPED(proposal) proposal =
        cheats ? propose_from_thin_air(village, state, key, at) : propose(village, state, key, at);
    const struct village_block *same = village_find(village, height, &proposal.tip.digest);
    if (same)
        return same;

    struct built *built = xmalloc(sizeof *built);
    *built = (struct built){.shown = {.digest = proposal.tip.digest, .author = author, .at = at},
                            .height = height,
                            .block = block_of(&state->office->pin, &proposal)};
    insist(built->block != NULL);
    built->shown.is_valid = rules_judge(state, built->block, &built->effect, NULL);
    insist(built->shown.is_valid != cheats);
    ARRAY_PUSH(village->built, village->built_count, built);
    return &built->shown;
}

const struct village_block *village_find(const struct village *village, int64_t height,
                                         const struct digest *digest)
{
    for (size_t i = village->built_count; i-- > 0;) {
        const struct built *built = village->built[i];
        if (built->height == height && digest_equal(&built->shown.digest, digest))
            return &built->shown;
    }
    return NULL;
}

const struct village_block *village_pick(const struct village *village, int64_t height,
                                         size_t number)
{
    const struct village_block *picked = NULL;
    for (size_t i = 0, seen = 0; i < village->built_count; i++) {
        if (village->built[i]->height == height && number % ++seen == 0)
            picked = &village->built[i]->shown;
    }
    return picked;
}

void village_publish(struct village *village, const struct village_block *block)
{
    struct built *built = (struct built *)block;
    built->is_published = true;
    village->height = built->height;
    for (size_t i = village->waiting_count; i-- > 0;) {
        const struct payment *payment = &village->waiting[i];
        if (!block_entry(built->block, ENTRY_PAY, &payment->note.id))
            continue;
        village->balances[payment->payer] -= payment->note.amount.minor;
        village->balances[payment->receiver] += payment->note.amount.minor;
        village->confirmed++;
        drop_waiting(village, i);
    }
}

void village_forget(struct village *village, int64_t height)
{
    size_t kept = 0;
    for (size_t i = 0; i < village->built_count; i++) {
        struct built *built = village->built[i];
        if (built->height >= height) {
            village->built[kept++] = built;
            continue;
        }
        if (built->is_published)
            state_advance(&village->base, &built->effect);
        built_free(built);
    }
    village->built_count = kept;
}

bool village_books_hold(const struct village *village)
{
    struct state steps[HEIGHTS_KEPT];
    const struct state *state = state_at(village, village->height, steps);
    for (size_t i = 0; i < MEMBERS; i++) {
        struct account account = account_of_key(&village->members[i]);
        if (tree_line(state->tree, &account)->balance.minor != village->balances[i] ||
            village->balances[i] < -LIMIT)
            return false;
    }
    return true;
}

size_t village_confirmed(const struct village *village)
{
    return village->confirmed;
}
