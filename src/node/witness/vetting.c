#include "node/witness/vetting.h"

#include "base/i18n.h"
#include "node/ledger/sealer.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEFT_OUT_MS = 10000,

    /* A block with less content surely has room for one more. */
    ROOM_FOR_AN_ACT = 6000,
    ROOM_FOR_A_NOTE = 40000,

    /* How long a finding stays true. */
    FILLED_MS = SECONDS_PER_HOUR * MS_PER_SECOND,
    PRESENT_MS = 15000
};

static bool is_same_leg(const struct leg *a, const struct leg *b)
{
    return pin_equal(&a->circle, &b->circle) && a->height == b->height &&
           digest_equal(&a->digest, &b->digest);
}

/* Each witness reads the other circle's relays itself, and agrees only to what it has found. */
static bool is_leg_warranted(const struct pool *pool, const struct entry *entry, int64_t at)
{
    enum entry_type type = entry->type;
    bool arrives = type == ENTRY_XIN || type == ENTRY_REJ;
    enum errand_type errand = arrives ? ERRAND_ARRIVAL : ERRAND_CLOSING;
    const struct warrant *found =
        pool_warrant(pool, type == ENTRY_XOUT ? ERRAND_NOTE : errand, &entry->note->id);
    if (!found)
        return false;
    if (type == ENTRY_XOUT)
        return !found->reason && (!entry->note->has_quote || at <= found->quote_expires);
    struct digest seals = pool_digest_of_seals(entry->seals, entry->seal_count);
    return is_same_leg(&found->leg, &entry->leg) && digest_equal(&found->seals, &seals) &&
           (type == ENTRY_REJ || found->reason == (type == ENTRY_XUNDO ? entry->reason : 0)) &&
           (type != ENTRY_XUNDO || found->reason);
}

static bool was_found(const struct pool *pool, enum errand_type type, const struct digest *subject,
                      int64_t within_ms)
{
    const struct warrant *found = pool_warrant(pool, type, subject);
    return found && clock_ms() <= found->at + within_ms;
}

static bool is_decision_warranted(const struct state *after, const struct pool *pool,
                                  const struct entry *entry)
{
    struct heart_proposal proposal;
    if (entry->result != DECISION_DONE)
        return true;
    if (!heart_proposal(&proposal, after, &entry->proposal))
        return false;
    if (proposal.act.type == ACT_RELAY_ADD)
        return was_found(pool, ERRAND_LISTING, &entry->proposal, FILLED_MS);
    return proposal.act.type != ACT_WITNESSES ||
           was_found(pool, ERRAND_SEATING, &entry->proposal, PRESENT_MS);
}

/* The rule book lets a roles entry stand without a decision only for a deputy. */
static bool is_deputy(const struct state *state, const struct block *block, size_t index)
{
    const struct entry *before = index > 0 ? &block->entries[index - 1] : NULL;
    struct heart_proposal proposal;
    if (key_equal(&block->office->proposer, &state->office->proposer))
        return false;
    return !before || before->type != ENTRY_DECISION || before->result != DECISION_DONE ||
           !heart_proposal(&proposal, state, &before->proposal) ||
           proposal.act.type != ACT_WITNESSES;
}

/* What this witness has yet to find, or NULL. */
static const char *unwarranted(const struct state *state, const struct pool *pool,
                               const struct motion *motion)
{
    const struct block *block = motion->block;
    struct state after = state_after(state, &motion->effect);
    for (size_t i = 0; i < block->entry_count; i++) {
        const struct entry *entry = &block->entries[i];
        if (entry->note && entry->type != ENTRY_PAY && !is_leg_warranted(pool, entry, block->at))
            return _("the other circle's relays haven't borne out one of its payments");
        if (entry->type == ENTRY_DECISION && !is_decision_warranted(&after, pool, entry))
            return _("its new relay or its new witnesses haven't been seen to be ready");
        if (entry->type != ENTRY_ROLES || !is_deputy(state, block, i))
            continue;
        struct digest deputy = pool_subject_of_key(&block->office->proposer);
        if (!was_found(pool, ERRAND_DEPUTY, &deputy, PRESENT_MS))
            return _("it replaces a proposer that hasn't been silent for long enough");
    }
    return NULL;
}

/* Whether the block carries out a proposal, and leaves out this word against it. */
static bool overtakes(const struct state *after, const struct block *block, const struct act *act)
{
    if ((act->type != ACT_OBJECT && (act->type != ACT_VOTE || act->is_for)) ||
        state_act_height(after, &act->id) > 0)
        return false;
    for (const struct entry *entry = block->entries; entry < block->entries + block->entry_count;
         entry++)
        if (entry->type == ENTRY_DECISION && entry->result >= DECISION_STARTED &&
            digest_equal(&entry->proposal, &act->subject))
            return true;
    return false;
}

/* It must be bookable after the block too, which may have booked a rival. */
static bool leaves_out(const struct trial *next, const struct block *block,
                       const struct errand *errand)
{
    size_t size = strlen(block->event->content);
    struct entry pay = {ENTRY_PAY, .note = &errand->note, .note_event = errand->event};
    struct entry act = {ENTRY_ACT, .act = errand->act, .act_event = errand->event};
    if (errand->type == ERRAND_NOTE && !errand->note.crosses)
        return size < ROOM_FOR_A_NOTE && !rules_try(next, &pay, NULL);
    return errand->act && size < ROOM_FOR_AN_ACT && !rules_try(next, &act, NULL);
}

/* Neither what this witness has found outside nor the rule book stands in the payment's way. */
static bool rejects_without_cause(const struct state *state, const struct pool *pool,
                                  const struct block *block, const struct entry *entry)
{
    const struct warrant *found =
        entry->type == ENTRY_REJ ? pool_warrant(pool, ERRAND_ARRIVAL, &entry->note->id) : NULL;
    if (!found || found->reason)
        return false;
    struct entry xin = {ENTRY_XIN, .note = entry->note, .note_event = entry->note_event,
                        .leg = entry->leg};
    enum refusal refusal = rules_try_instead(state, block, entry, &xin);
    return !refusal || refusal == REFUSAL_EARLY;
}

static const char *unfairness(const struct state *state, const struct pool *pool,
                              const struct motion *motion)
{
    const struct block *block = motion->block;
    for (size_t i = 0; i < block->entry_count; i++)
        if (rejects_without_cause(state, pool, block, &block->entries[i]))
            return _("it sends back a payment from another circle that could be booked");
    struct state after = state_after(state, &motion->effect);
    OWNED(trial) *next = NULL;
    int64_t now = clock_ms();
    for (size_t i = 0; i < pool->count; i++) {
        const struct waiting *waiting = &pool->items[i];
        const struct errand *errand = waiting->errand;
        if (!waiting->is_bookable)
            continue;
        if (errand->act && overtakes(&after, block, errand->act))
            return _("it carries out a decision, and leaves out a vote or objection against it");
        if (now < waiting->since + LEFT_OUT_MS)
            continue;
        if (!next)
            next = trial_new(&after, block->at, (struct day){0});
        if (leaves_out(next, block, errand))
            return _("it leaves out a payment or an act that has waited too long");
    }
    return NULL;
}

static bool changes_signers(const struct office *office, const struct office *next)
{
    return next && (next->signer_count != office->signer_count ||
                    memcmp(next->signers, office->signers, next->signer_count * KEY_SIZE) != 0);
}

enum vetting vet_entries(const struct state *state, const struct pool *pool,
                         const struct motion *motion, const char **why)
{
    *why = unfairness(state, pool, motion);
    if (*why)
        return VETTING_FAILED;
    *why = unwarranted(state, pool, motion);
    return *why ? VETTING_UNDECIDED : VETTING_PASSED;
}

enum vetting vet_block(const struct ledger *ledger, const struct pool *pool,
                       const struct sitting *sitting, const struct motion *motion, const char **why)
{
    const struct block *block = motion->block;
    int64_t round = agreement_round(sitting_agreement(sitting));
    bool recovers = !digest_equal(&sitting_setup(sitting)->slot.recovery, &NIL);
    *why = NULL;
    if (!key_equal(&block->event->author, sitting_leader(sitting, round)))
        *why = _("its author doesn't lead this round");
    else if (llabs(block->at - clock_now()) > CLOCK_TOLERANCE_S)
        *why = _("its time is over two minutes from this machine's clock");
    else if (recovers)
        return VETTING_PASSED;
    else if (changes_signers(ledger->state.office, block->office) &&
             sealer_is_due(ledger, block->at))
        *why = _("it changes the witnesses while a seal is due");
    else
        return vet_entries(&ledger->state, pool, motion, why);
    return VETTING_FAILED;
}
