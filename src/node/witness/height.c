#include "node/witness/height.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/ledger/witness.h"
#include "node/ledger/sealer.h"
#include "node/witness/journal.h"
#include "node/witness/vetting.h"

enum {
    RECOVERY_EVERY_MS = 250
};

static struct ledger *ledger_of(const struct height *height)
{
    return height->parts->desk->ledger;
}

static void close_height(struct height *height)
{
    sitting_release(&height->sitting);
    for (size_t i = 0; i < height->lapsed_count; i++)
        sitting_free(height->lapsed[i]);
    free(height->lapsed);
    event_release(&height->recovery);
    recovery_acts_clear(&height->acts);
    *height = (struct height){.parts = height->parts, .payers = height->payers};
}

void height_clear(struct height *height)
{
    close_height(height);
    verifiers_clear(&height->payers);
}

int64_t height_time(const struct height *height)
{
    return max_int64(clock_now(), ledger_of(height)->state.tip.at);
}

/* A recovery's block is valid only in that recovery's slot, where no other is. */
static bool judge_block(void *context, const struct slot *slot, struct motion *motion)
{
    struct height *height = context;
    const struct ledger *ledger = ledger_of(height);
    const struct office *office = ledger->state.office;
    struct error error = {0};
    struct block *block = block_verify_proposed(office, motion->event, &height->payers, &error);
    motion->block = block;
    if (!block || !rules_judge(&ledger->state, block, &motion->effect, &error)) {
        setup_log(height->parts->desk->setup, _("Block %lld as %s proposes it is wrong: %s"),
                  (long long)slot->height, key_fingerprint(&motion->event->author).text,
                  error.message);
        return false;
    }
    motion->entry_count = block->entry_count;
    const struct act *first = block->entry_count > 0 ? block->entries[0].act : NULL;
    bool recovers = first && first->type == ACT_RECOVERY;
    const char *day = tag_unscoped(&office->pin.id, tags_text(event_tags(block->event), "m"));
    return digest_equal(&slot->recovery, recovers ? &first->id : &NIL) &&
           text_equal(day, day_text(ledger_day(ledger, block->at)).text);
}

static struct sitting *open_sitting(struct height *height, struct error *error)
{
    const struct ledger *ledger = ledger_of(height);
    struct act recovery = {0};
    if (height->recovery && !act_from_event(&recovery, height->recovery)) {
        error_set(error, ERROR_STORAGE);
        return NULL;
    }
    struct leaders leaders = rules_leaders(&ledger->state, height->recovery ? &recovery : NULL);
    struct sitting_setup setup = {
        .node = height->parts->desk->setup,
        .db = ledger->db,
        .signer = keyset_proposer(height->parts->keyset),
        .office = ledger->state.office,
        .slot = {KIND_BLOCK, ledger->state.tip.height + 1, .recovery = recovery.id},
        .first_leader = leaders.first,
        .barred = leaders.barred,
        .judge = judge_block,
        .context = height,
    };
    return sitting_new(&setup, error);
}

/* Takes the act. A sitting that has decided nothing gives way, and one that has is kept. */
static bool sit_afresh(struct height *height, struct event *recovery, struct error *error)
{
    if (sitting_decision(height->sitting)) {
        struct sitting *lapsed = TAKE(height->sitting);
        sitting_quieten(lapsed, false);
        ARRAY_PUSH(height->lapsed, height->lapsed_count, lapsed);
    }
    sitting_release(&height->sitting);
    event_release(&height->recovery);
    height->recovery = recovery;
    height->sitting = open_sitting(height, error);
    if (height->sitting)
        sitting_wake(height->sitting);
    return height->sitting != NULL;
}

bool height_open(struct height *height, bool votes, struct error *error)
{
    const struct ledger *ledger = ledger_of(height);
    close_height(height);
    if (votes && !(height->sitting = open_sitting(height, error)))
        return false;
    for (const struct motion *lost; votes && (lost = sitting_decision(height->sitting));) {
        struct event *recovery =
            journal_recovery(ledger->db, ledger->state.tip.height + 1, &lost->event->id);
        if (!recovery)
            break;
        if (!sit_afresh(height, recovery, error))
            return false;
    }
    return db_check(ledger->db, error);
}

bool height_hear(struct height *height, const struct ballot *ballot, const struct event *event)
{
    struct sitting *sitting = height->sitting;
    if (!sitting)
        return false;
    if (sitting_hear(sitting, ballot, &event->author))
        return true;
    for (size_t i = 0; i < height->lapsed_count; i++)
        if (sitting_hear(height->lapsed[i], ballot, &event->author))
            return true;

    /* Others are recovering a block that I have missed. They tell of it once they hear my vote. */
    if (ballot->slot.kind == KIND_BLOCK && !digest_equal(&ballot->slot.recovery, &NIL) &&
        witness_wrote(event, sitting_setup(sitting)->office))
        sitting_wake(sitting);
    return false;
}

static struct docket open_docket(const struct height *height)
{
    struct docket docket = {.desk = height->parts->desk,
                            .keyset = height->parts->keyset,
                            .leg_checkers = height->parts->leg_checkers,
                            .at = height_time(height),
                            .is_shared = true};
    docket_open(&docket);
    return docket;
}

bool height_sift(struct height *height, struct pool *pool, bool only_new, struct error *error)
{
    SCOPED(docket) docket = open_docket(height);
    struct sifting how = {
        .only_new = only_new,
        .takes_outside = true,
        .takes_witnesses = !sealer_is_due(ledger_of(height), docket.at),
        .is_unsettled = height->sitting && sitting_motion(height->sitting, NULL),
    };
    pool_sift(pool, &docket, how);
    if (!db_commit(docket.db, error))
        return false;
    booker_answer(height->parts, &docket);
    return true;
}

static void propose(struct height *height, struct proposal *proposal, struct effect *effect,
                    size_t plain_count, bool is_plain)
{
    struct motion *motion = xcalloc(1, sizeof *motion);
    motion->event = draft_event(&proposal->draft, &proposal->author);
    motion->block = is_plain ? NULL : block_reopen(&height->parts->desk->pin, motion->event, 0);
    motion->entry_count = motion->block ? motion->block->entry_count : plain_count;
    motion->effect = *effect;
    *effect = (struct effect){0};
    sitting_propose(height->sitting, motion);
}

bool height_lead(struct height *height, struct pool *pool, bool is_needed, struct error *error)
{
    const struct key *me = signer_key(keyset_proposer(height->parts->keyset));
    if (height->recovery) {
        OWNED(trial) *trial =
            recovery_trial(&height->acts, ledger_of(height), height->recovery, height_time(height));
        SCOPED(effect) effect = {0};
        SCOPED(proposal) proposal = trial ? trial_close(trial, me, &effect) : (struct proposal){0};
        if (trial)
            propose(height, &proposal, &effect, 0, false);
        return true;
    }
    bool is_first_round = agreement_round(sitting_agreement(height->sitting)) == 0;
    SCOPED(docket) docket = open_docket(height);
    struct sifting how = {
        .takes_outside = is_first_round,
        .takes_witnesses = !sealer_is_due(ledger_of(height), docket.at),
    };
    pool_sift(pool, &docket, how);
    docket.needs_block |= is_needed || !is_first_round;
    if (!docket_close(&docket, me, error))
        return false;
    booker_answer(height->parts, &docket);
    if (docket.needs_block)
        propose(height, &docket.proposal, &docket.effect, docket.plain_count, docket.is_plain);
    return true;
}

static void log_refusal(const struct height *height, const char *why)
{
    setup_log(height->parts->desk->setup, _("Not voting for block %lld as proposed, since %s."),
              (long long)ledger_of(height)->state.tip.height + 1, why);
}

void height_vet(struct height *height, const struct pool *pool)
{
    const struct motion *motion = sitting_to_check(height->sitting);
    const char *why = TAKE(height->doubt);
    if (!motion) {
        if (why && !sitting_decision(height->sitting))
            log_refusal(height, why);
        return;
    }
    enum vetting vetting = VETTING_PASSED;
    if (!motion->is_mine)
        vetting = vet_block(ledger_of(height), pool, height->sitting, motion, &why);
    if (vetting == VETTING_PASSED && height->recovery) {
        OWNED(trial) *trial =
            recovery_trial(&height->acts, ledger_of(height), height->recovery, height_time(height));
        vetting = trial ? VETTING_PASSED : VETTING_UNDECIDED;
        why = _("the votes that the relays hold don't pass its recovery");
    }
    if (vetting == VETTING_FAILED)
        log_refusal(height, why);
    if (vetting == VETTING_UNDECIDED) {
        height->doubt = why;
        sitting_wake(height->sitting);
    } else {
        sitting_checked(height->sitting, vetting == VETTING_PASSED);
    }
}

static bool is_locked(const struct sitting *sitting)
{
    const struct sitting_setup *setup = sitting_setup(sitting);
    size_t me = office_signer_index(setup->office, signer_key(setup->signer));
    FOR_EACH_VOTE (vote, agreement_votes(sitting_agreement(sitting))) {
        if (vote->signer == me && vote->step == STEP_PRECOMMIT && !vote_is_nil(vote))
            return true;
    }
    return false;
}

/* One relay more may be silent with --force, for an author whose own can't be told. */
static bool relays_show_no_block(const struct height *height, const struct witness_channel *channel,
                                 const struct key *author)
{
    const struct state *state = &ledger_of(height)->state;
    relay_set answered = witness_channel_answered(channel, height->ripe_since);
    size_t excused = relay_set_count(answered | relays_of_witness(state, author)) +
                     height->parts->desk->setup->force;
    return excused >= state->office->relay_count &&
           relay_set_count(answered) >= office_answers_needed(state->office);
}

/*
 * Of two recoveries of one block, a witness goes over to the first only while it is locked in
 * neither. So it signs one block in the place of each that is lost.
 */
bool height_recover(struct height *height, struct witness_channel *channel, struct error *error)
{
    for (size_t i = 0; i < height->lapsed_count; i++)
        if (!sitting_work(height->lapsed[i], channel, error))
            return false;
    int64_t now = clock_ms();
    if (height->acts.proposals.count == 0 || now < height->recovery_due)
        return true;
    height->recovery_due = now + RECOVERY_EVERY_MS;
    const struct motion *lost = sitting_decision(height->sitting);
    if (!lost && height->lapsed_count > 0 && !is_locked(height->sitting))
        lost = sitting_decision(height->lapsed[height->lapsed_count - 1]);
    const struct ledger *ledger = ledger_of(height);
    const struct event *passed =
        lost ? recovery_passed(&height->acts, ledger, lost->event, height_time(height)) : NULL;
    if (!passed || (height->recovery && digest_equal(&passed->id, &height->recovery->id)))
        return true;

    long long number = ledger->state.tip.height + 1;
    const struct node_setup *setup = height->parts->desk->setup;
    if (!digest_equal(&passed->id, &height->ripe)) {
        height->ripe = passed->id;
        height->ripe_since = now;
        setup_log(setup,
                  _("The stewards have voted to recover block %lld. Every relay but its author's "
                    "must now show that it lacks that block."),
                  number);
    }
    const struct key *me = signer_key(keyset_proposer(height->parts->keyset));
    if (!key_equal(me, &lost->event->author) &&
        !relays_show_no_block(height, channel, &lost->event->author))
        return true;
    db_begin(ledger->db, DB_DURABLE);
    journal_set_recovery(ledger->db, number, &lost->event->id, passed);
    if (!db_commit(ledger->db, error))
        return false;
    setup_log(setup, _("Deciding block %lld afresh."), number);
    return sit_afresh(height, event_copy(passed), error);
}
