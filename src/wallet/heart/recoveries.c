#include "wallet/heart/recoveries.h"

#include "base/i18n.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "consensus/ballot.h"
#include "reader/prove/blocks.h"
#include "reader/prove/relays.h"
#include "wallet/home/witnesses.h"

enum {
    RECOVERIES_MAX = 20,
    LISTEN_LEAST_MS = 3000, /* waiting witnesses repeat themselves each second */
    LISTEN_MOST_MS = 10000,
    HEARD_MAX = 1000
};

static struct filter acts_of_stewards(const struct office *office, size_t limit)
{
    struct filter filter = {.limit = limit};
    filter_add_kind(&filter, KIND_ACT);
    for (size_t i = 0; i < office->stewards.count; i++)
        filter_add_author(&filter, &office->stewards.keys[i]);
    return filter;
}

static void keep(struct wallet *wallet, const struct event *event, const struct digest *recovery,
                 int64_t height)
{
    SCOPED(buf) json = {0};
    json_put_event(&json, NULL, event);
    db_run(wallet->db, "INSERT OR IGNORE INTO recovery_acts VALUES (?1, ?2, ?3, ?4, ?5)",
           db_digest(&event->id), db_digest(recovery), db_int(height), db_int(event->created_at),
           db_text(json.data));
}

static bool read_own_act(struct act *act, const struct event *event, const struct heart *heart)
{
    return event && act_from_event(act, event) && act_is_signed(act, event) &&
           digest_equal(&act->circle, &heart->state.office->pin.id);
}

bool recoveries_fetch(struct wallet *wallet, const struct heart *heart, struct patience patience,
                      struct error *error)
{
    if (!heart_governs(heart) || heart->state.office->signer_count == 1)
        return true;
    int64_t next = heart->height + 1;
    SCOPED(filter) proposed = acts_of_stewards(heart->state.office, RECOVERIES_MAX);
    SCOPED(filter) voted = acts_of_stewards(heart->state.office, FILTER_LIMIT_MAX);
    filter_add_tag(&proposed, 't', "recovery");
    SCOPED(event_list) recoveries = {0};
    SCOPED(event_list) votes = {0};
    if (!relays_query(wallet->own_reader, &proposed, 1, patience, &recoveries, error))
        return false;
    struct act act;
    for (size_t i = 0; i < recoveries.count; i++) {
        if (!read_own_act(&act, recoveries.items[i], heart) || act.type != ACT_RECOVERY ||
            act.height != next)
            continue;
        keep(wallet, recoveries.items[i], &act.id, next);
        filter_add_tag(&voted, 'e', digest_hex(&act.id).text);
    }
    if (voted.tag_count == 0)
        return true;
    if (!relays_query(wallet->own_reader, &voted, 1, patience, &votes, error))
        return false;
    db_begin(wallet->db, DB_REPEATABLE);
    db_run(wallet->db, "DELETE FROM recovery_acts WHERE height < ?1", db_int(next));
    for (size_t i = 0; i < votes.count; i++)
        if (read_own_act(&act, votes.items[i], heart) && act.type == ACT_VOTE)
            keep(wallet, votes.items[i], &act.subject, next);
    return db_commit(wallet->db, error);
}

static void add_vote(struct heart_proposal *proposal, const struct act *act)
{
    const struct vote *last = proposal_vote(proposal, &act->author);
    if (last ? act->created_at <= last->created_at : proposal->vote_count == STEWARDS_MAX)
        return;
    proposal->votes[last ? (size_t)(last - proposal->votes) : proposal->vote_count++] =
        (struct vote){act->author, act->type != ACT_VOTE || act->is_for, act->created_at};
}

void recoveries_add(struct heart *heart, struct wallet *wallet)
{
    if (!heart_governs(heart))
        return;
    SCOPED(rows) rows = db_query(wallet->db,
                                 "SELECT event FROM recovery_acts WHERE height = ?1"
                                 " ORDER BY id != recovery, created_at, id",
                                 db_int(heart->height + 1));
    for (int64_t number = JSON_INT_MAX; rows_next(&rows); number++) {
        OWNED(event) *event = rows_event(&rows, 0);
        struct act act;
        if (!event || !act_from_event(&act, event))
            continue;
        struct heart_proposal proposal = {
            .act = act,
            .number = number,
            .at = act.created_at,
            .expires = act.created_at + act_lifetime(heart->state.office),
        };
        if (act.type == ACT_VOTE ? !heart_proposal(&proposal, &heart->state, &act.subject)
                                 : heart_try(&heart->state, &act, act.created_at) != REFUSAL_NONE)
            continue;
        add_vote(&proposal, &act);
        if (proposal.height == 0 && proposal.expires >= clock_now())
            heart_set_proposal(&heart->state, &proposal);
    }
}

struct event *recovery_event(struct wallet *wallet, const struct digest *id)
{
    SCOPED(rows) rows =
        db_query(wallet->db, "SELECT event FROM recovery_acts WHERE id = ?1", db_digest(id));
    return rows_next(&rows) ? rows_event(&rows, 0) : NULL;
}

/* What has been heard of one digest. */
struct heard_block {
    struct digest digest;
    uint32_t signers;
    bool is_proposed; /* for the next height; the digest covers that, and the author */
    bool is_afresh;   /* after an earlier recovery, which was lost too */
    struct key author;
};

struct hearing {
    const struct office *office;
    struct slot slot;
    int64_t started_ms;
    struct heard_block *candidates;
    size_t count;
};

static void hearing_clear(struct hearing *hearing)
{
    free(hearing->candidates);
}

/* More than f have signed it, so an honest witness has decided it. */
static const struct heard_block *decided(const struct hearing *hearing)
{
    size_t faulty = hearing->office->signer_count - hearing->office->quorum;
    const struct heard_block *best = NULL;
    for (size_t i = 0; i < hearing->count; i++) {
        const struct heard_block *each = &hearing->candidates[i];
        if (each->is_proposed && (size_t)__builtin_popcount(each->signers) > faulty &&
            (!best || each->is_afresh))
            best = each;
    }
    return best;
}

static bool hear(void *context, const struct event *message)
{
    struct hearing *hearing = context;
    SCOPED(ballot) ballot = {0};
    if (ballot_read(&ballot, message, hearing->office) && ballot.votes.count == 1 &&
        hearing->count < HEARD_MAX) {
        const struct witness_vote *vote = ballot.votes.items;
        size_t place = 0;
        while (place < hearing->count &&
               !digest_equal(&hearing->candidates[place].digest, &vote->digest))
            place++;
        if (place == hearing->count)
            ARRAY_PUSH(hearing->candidates, hearing->count,
                       (struct heard_block){.digest = vote->digest});
        struct heard_block *candidate = &hearing->candidates[place];
        if (vote->step == STEP_SIGN && vote_is_authentic(hearing->office, &hearing->slot, vote))
            candidate->signers |= UINT32_C(1) << vote->signer;
        if (ballot.proposed && ballot.slot.kind == KIND_BLOCK &&
            ballot.slot.height == hearing->slot.height) {
            candidate->is_proposed = true;
            candidate->is_afresh |= !digest_equal(&ballot.slot.recovery, &NIL);
            candidate->author = ballot.proposed->author;
        }
    }
    return clock_ms() - hearing->started_ms >= LISTEN_LEAST_MS && decided(hearing);
}

bool recovery_find_lost(struct act *recovery, struct wallet *wallet, const struct heart *heart,
                        struct patience patience, struct error *error)
{
    SCOPED(hearing) hearing = {.office = heart->state.office,
                               .slot = {KIND_BLOCK, .height = heart->height + 1},
                               .started_ms = clock_ms()};
    if (hearing.office->signer_count > 1)
        witnesses_listen(wallet->own_reader, NULL, patience_share(patience, LISTEN_MOST_MS), hear,
                         &hearing);
    int64_t tip;
    if (!blocks_find_tip(wallet->own_reader, patience, &tip, error))
        return false;
    const struct heard_block *lost = decided(&hearing);
    if (!lost || tip > heart->height)
        return failf(error, ERROR_DECLINED,
                     _("The witnesses aren't heard waiting for a block that they have decided, so "
                       "there is nothing to recover. If the circle stands still, see \"krog "
                       "network\"."));
    recovery->height = hearing.slot.height;
    recovery->subject = lost->digest;
    recovery->member = lost->author;
    return true;
}
