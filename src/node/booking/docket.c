#include "base/memory.h"
#include "node/booking/propose.h"

static proposer *const proposers[] = {
    [ERRAND_NOTE] = propose_note,
    [ERRAND_ARRIVAL] = propose_arrival,
    [ERRAND_CLOSING] = propose_closing,
    [ERRAND_JOIN] = propose_join,
    [ERRAND_ATTEST] = reply_with_attestation,
    [ERRAND_QUOTE] = reply_with_quote,
    [ERRAND_ADMIT] = propose_admission,
    [ERRAND_LIMIT] = propose_admission,
    [ERRAND_LEAVE] = propose_leave,
    [ERRAND_RELAY] = propose_roles,
    [ERRAND_API] = propose_roles,
    [ERRAND_WITHDRAW] = propose_withdrawals,
    [ERRAND_REGISTER] = propose_withdrawals,
    [ERRAND_APPOINT] = propose_heart,
    [ERRAND_ACT] = propose_act,
    [ERRAND_LISTING] = propose_listing,
    [ERRAND_APPLICANTS] = reply_with_applicants,
    [ERRAND_PARTNER] = reply_with_partner,
    [ERRAND_SEATING] = propose_listing,
    [ERRAND_DEPUTY] = propose_deputy,
};

void docket_open(struct docket *docket)
{
    const struct ledger *ledger = docket->desk->ledger;
    docket->db = ledger->db;
    docket->office = ledger->state.office;
    docket->height = ledger->state.tip.height + 1;
    docket->trial = trial_new(&ledger->state, docket->at, ledger_day(ledger, docket->at));
    db_begin(docket->db, DB_DURABLE);
}

enum ruling docket_rule(struct docket *docket, struct errand *errand)
{
    if (docket->is_full)
        return RULING_NEXT_BLOCK;

    /* A note is judged in the light of what is due, and an act may make more due. */
    bool has_note = errand->type <= ERRAND_CLOSING;
    if (has_note && !docket->has_booked_due)
        rules_book_due(docket->trial);
    docket->has_booked_due = has_note;
    return proposers[errand->type](docket, errand);
}

bool docket_take(struct docket *docket, struct errand *errand)
{
    enum ruling ruling = docket_rule(docket, errand);
    if (ruling == RULING_ANSWERED)
        ARRAY_PUSH(docket->answered, docket->answered_count, errand);
    return ruling != RULING_NEXT_BLOCK;
}

bool docket_close(struct docket *docket, const struct key *author, struct error *error)
{
    if (!docket->has_booked_due)
        rules_book_due(docket->trial);
    docket->needs_block |= trial_entry_count(docket->trial) > 0;
    if (docket->needs_block)
        docket->proposal = trial_close(docket->trial, author, &docket->effect);
    docket->is_plain = trial_entry_count(docket->trial) == docket->plain_count;
    return db_commit(docket->db, error);
}

void docket_clear(struct docket *docket)
{
    for (size_t i = 0; i < docket->answered_count; i++) {
        docket->answered[i]->answer.why = REFUSAL_NONE;
        errand_refuse(docket->answered[i], ERROR_BUSY);
    }
    free(docket->answered);
    trial_free(docket->trial);
    policy_clear(&docket->policy);
    proposal_clear(&docket->proposal);
    effect_clear(&docket->effect);
}

const struct policy *docket_policy(struct docket *docket)
{
    if (docket->has_policy)
        return &docket->policy;
    struct error error;
    policy_clear(&docket->policy);
    docket->has_policy = policy_load(&docket->policy, docket->desk->setup->home, &error);
    if (!docket->has_policy)
        setup_log(docket->desk->setup, "%s", error.message);
    return docket->has_policy ? &docket->policy : NULL;
}

enum ruling answer_ruled(struct docket *docket, struct errand *errand, enum refusal refusal)
{
    if (refusal == REFUSAL_NEXT_BLOCK && trial_entry_count(docket->trial) > 0)
        return RULING_NEXT_BLOCK;
    errand->answer.why = refusal;
    return refusal_check(refusal, &errand->answer.error) ? answer_booked(errand, docket->height)
                                                         : RULING_ANSWERED;
}

enum ruling answer_booked(struct errand *errand, int64_t height)
{
    errand->answer.height = height;
    errand->answer.position = height;
    return RULING_ANSWERED;
}

enum ruling answer_refused(struct errand *errand, enum error_code code)
{
    error_set(&errand->answer.error, code);
    return RULING_ANSWERED;
}

/*
 * Only a later block proves it dead, so the answer waits for one. Keys cost nothing, so only a
 * member earns a block of their own.
 */
enum ruling answer_expired(struct docket *docket, struct errand *errand, const struct key *author,
                           int64_t expires)
{
    const struct chain_tip *tip = &docket->desk->ledger->state.tip;
    bool is_past = tip->at > expires;
    if (!is_past && !trial_member(docket->trial, author))
        return answer_ruled(docket, errand, REFUSAL_NOT_MEMBER);
    docket->needs_block |= !is_past;
    errand->answer.position = is_past ? tip->height : docket->height;
    return answer_ruled(docket, errand, REFUSAL_EXPIRED);
}

/* An act's is kept by the rule book's name for it, and a note's by its code. */
void docket_keep_refusal(struct docket *docket, const struct errand *errand, int64_t expires)
{
    const struct answer *answer = &errand->answer;
    if (docket->is_tentative)
        return;
    db_run(docket->db, "DELETE FROM refusals WHERE expires < ?1",
           db_int(docket->desk->ledger->state.tip.at));
    db_run(docket->db, "REPLACE INTO refusals VALUES (?1, ?2, ?3)", db_digest(&errand->event->id),
           db_text(errand->act ? refusal_name(answer->why) : error_name(answer->error.code)),
           db_int(expires));
}

bool docket_recall_refusal(const struct docket *docket, struct errand *errand)
{
    SCOPED(rows) rows = db_query(docket->db, "SELECT reason FROM refusals WHERE note = ?1",
                                 db_digest(&errand->event->id));
    if (!rows_next(&rows))
        return false;
    struct answer *answer = &errand->answer;
    answer->why = errand->act ? refusal_from_name(rows_text(&rows, 0)) : REFUSAL_NONE;
    error_set(&answer->error,
              errand->act ? refusal_code(answer->why) : error_from_name(rows_text(&rows, 0)));
    return true;
}
