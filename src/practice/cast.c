#include "practice/cast.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "formats/amount_typed.h"
#include "node/sync/parcel.h"
#include "practice/stewards.h"

#include <sodium.h>

enum {
    WELCOME = 111,
    WELCOME_MS = 6000,
    PAY_BACK_MOST = 500,
    PAY_BACK_MS = 6000,
    UNASKED_AMOUNT = 250,
    REQUEST_MS = 1500,
    OWN_PAYMENT_MS = 20000,
    OWN_PAYMENT_STEP = 50,
    OWN_PAYMENT_STEPS = 30,
    PLANS_MAX = 1000
};

struct cast_plan {
    int64_t due; /* by clock_ms() */
    const struct actor *payer;
    struct key receiver;
    struct amount amount;
    struct ref ref;
};

struct cast {
    struct desk *desk;
    struct db *db;
    struct office *office;
    FILE *log;
    struct actor *actors;
    size_t actor_count;
    struct cast_plan *plans;
    size_t plan_count;
    int64_t read_to; /* the last block that they have seen */
    int64_t next_own_payment;
    bool has_heart;
};

static const struct actor *actor_of(const struct cast *cast, const struct key *key)
{
    for (size_t i = 0; i < cast->actor_count; i++)
        if (key_equal(signer_key(cast->actors[i].signer), key))
            return &cast->actors[i];
    return NULL;
}

static void add_plan(struct cast *cast, int64_t in_ms, struct cast_plan plan)
{
    plan.due = clock_ms() + in_ms;
    if (cast->plan_count < PLANS_MAX)
        ARRAY_PUSH(cast->plans, cast->plan_count, plan);
}

static void carry_out(const struct cast *cast, const struct cast_plan *plan)
{
    struct link request = {.receiver = plan->receiver, .amount = plan->amount, .ref = plan->ref};
    struct error error;
    bool paid = actor_pay(plan->payer, cast->desk, &request, &error);
    if (!cast->log || actor_of(cast, &plan->receiver))
        return;
    if (paid)
        fprintf(cast->log, _("%s paid %s %s to %s.\n"), plan->payer->part->name,
                amount_decimal(plan->amount).text, cast->office->currency.code,
                key_fingerprint(&plan->receiver).text);
    else
        fprintf(cast->log, _("%s couldn't pay %s (%s).\n"), plan->payer->part->name,
                key_fingerprint(&plan->receiver).text, error_name(error.code));
}

static void pay_each_other(struct cast *cast)
{
    uint32_t count = (uint32_t)cast->actor_count;
    uint32_t payer = randombytes_uniform(count);
    uint32_t receiver = (payer + 1 + randombytes_uniform(count - 1)) % count;
    struct cast_plan plan = {
        .payer = &cast->actors[payer],
        .receiver = *signer_key(cast->actors[receiver].signer),
        .amount = {(int64_t)OWN_PAYMENT_STEP * (1 + randombytes_uniform(OWN_PAYMENT_STEPS))},
    };
    carry_out(cast, &plan);
    cast->next_own_payment = clock_ms() + OWN_PAYMENT_MS;
}

static void react(struct cast *cast, const struct entry *entry)
{
    if (cast->has_heart && !actor_of(cast, entry->act ? &entry->act->author : &entry->key))
        stewards_react(cast->desk, cast->actors, entry);
    if (entry->type == ENTRY_JOIN && !actor_of(cast, &entry->key))
        add_plan(
            cast, WELCOME_MS,
            (struct cast_plan){.payer = cast->actors, .receiver = entry->key, .amount = {WELCOME}});
    if (entry->type != ENTRY_PAY || actor_of(cast, &entry->note->payer))
        return;
    struct cast_plan plan = {
        .payer = actor_of(cast, &entry->note->receiver),
        .receiver = entry->note->payer,
        .amount = {min_int64(entry->note->amount.minor, PAY_BACK_MOST)},
    };
    if (plan.payer)
        add_plan(cast, PAY_BACK_MS, plan);
}

static void read_new_blocks(struct cast *cast)
{
    SCOPED(parcel) parcel = {0};
    parcel_load(&parcel, cast->db, TRACK_BLOCKS, cast->read_to, NEWEST);
    for (size_t i = 0; i < parcel.count; i++) {
        OWNED(block) *block = block_reopen(&cast->desk->pin, parcel.events[i], 0);
        for (size_t entry = 0; block && entry < block->entry_count; entry++)
            react(cast, &block->entries[entry]);
        cast->read_to = parcel.positions[i];
    }
}

struct cast *cast_new(struct desk *desk, const struct actor_part *parts, size_t count, FILE *log,
                      struct cancel *cancel, struct error *error)
{
    OWNED(cast) *cast = xcalloc(1, sizeof *cast);
    cast->desk = desk;
    cast->log = log;
    cast->office = ledger_share_office(desk->ledger);
    cast->actors = xcalloc(count, sizeof *cast->actors);
    cast->db = node_home_ledger(desk->setup->home, error);
    if (!cast->db)
        return NULL;
    while (cast->actor_count < count) {
        struct actor *actor = &cast->actors[cast->actor_count];
        actor->part = &parts[cast->actor_count++];
        if (!actor_enter(actor, desk, cancel, error))
            return NULL;
    }
    pay_each_other(cast);
    return TAKE(cast);
}

void cast_free(struct cast *cast)
{
    for (size_t i = 0; i < cast->actor_count; i++)
        signer_free(cast->actors[i].signer);
    db_release(&cast->db);
    office_free(cast->office);
    free(cast->actors);
    free(cast->plans);
    free(cast);
}

const struct office *cast_office(const struct cast *cast)
{
    return cast->office;
}

const struct actor *cast_actors(const struct cast *cast, size_t *count)
{
    *count = cast->actor_count;
    return cast->actors;
}

void cast_give_heart(struct cast *cast)
{
    cast->has_heart = true;
}

void cast_take_request(struct cast *cast, const struct link *request)
{
    bool is_the_first_actors = actor_of(cast, &request->receiver) == cast->actors;
    struct cast_plan plan = {
        .payer = &cast->actors[is_the_first_actors],
        .receiver = request->receiver,
        .amount = {request->amount.minor > 0 ? request->amount.minor : UNASKED_AMOUNT},
        .ref = request->ref,
    };
    add_plan(cast, REQUEST_MS, plan);
}

void cast_tick(struct cast *cast)
{
    read_new_blocks(cast);
    size_t kept = 0;
    for (size_t i = 0; i < cast->plan_count; i++) {
        if (cast->plans[i].due <= clock_ms())
            carry_out(cast, &cast->plans[i]);
        else
            cast->plans[kept++] = cast->plans[i];
    }
    cast->plan_count = kept;
    if (cast->next_own_payment <= clock_ms())
        pay_each_other(cast);
}
