/* Payments, and the legs of those between circles. */
#include "node/booking/propose.h"

#include "base/memory.h"
#include "node/members/clearing.h"
#include "node/trade/leg_checker.h"

static struct booked booked(const struct docket *docket, enum trace_kind kind,
                            const struct note *note)
{
    return state_booked(trial_state(docket->trial), trace_of_note(kind, note));
}

static struct entry entry_of(enum entry_type type, const struct errand *errand)
{
    return (struct entry){
        .type = type,
        .note = &errand->note,
        .note_event = errand->event,
        .leg = errand->findings.leg,
        .reason = errand->findings.reason,
        .seals = errand->findings.seals,
        .seal_count = errand->findings.seal_count,
    };
}

static enum refusal book_leg(struct docket *docket, const struct errand *errand,
                             enum entry_type type, const struct operator_terms *terms)
{
    struct entry entry = entry_of(type, errand);
    enum refusal refusal = rules_book(docket->trial, &entry, terms);
    if (!refusal && !docket->is_shared)
        findings_republish(&errand->findings, docket->db);
    return refusal;
}

/* Points the terms at `partner` if the circle is one. False if that can't be told. */
static bool find_partner(struct docket *docket, const struct digest *circle,
                         struct partnership *partner, struct operator_terms *terms)
{
    if (office_is_governed(docket->office)) {
        terms->partner =
            heart_partner(partner, trial_state(docket->trial), circle) ? partner : NULL;
        return true;
    }
    const struct policy *policy = docket_policy(docket);
    const struct partner *listed = policy ? policy_partner(policy, circle) : NULL;
    if (listed) {
        *partner = (struct partnership){listed->link, listed->limit};
        terms->partner = partner;
    }
    return policy != NULL;
}

static enum ruling inspect(struct docket *docket, struct errand *errand,
                           const struct partnership *partner)
{
    if (partner) {
        free(errand->origin);
        errand->origin = xmalloc(sizeof *errand->origin);
        *errand->origin = partner->link;
    }
    leg_checkers_submit(docket->leg_checkers, errand, partner != NULL);
    return RULING_HANDED_ON;
}

static enum ruling propose_outward(struct docket *docket, struct errand *errand)
{
    const struct findings *findings = &errand->findings;
    struct partnership partner;
    struct operator_terms terms = {0};
    if (!find_partner(docket, &errand->note.to_circle.id, &partner, &terms))
        return answer_refused(errand, ERROR_BUSY);
    struct entry xout = entry_of(ENTRY_XOUT, errand);
    enum refusal refusal = rules_try(docket->trial, &xout, &terms);
    if (refusal)
        return answer_ruled(docket, errand, refusal);

    if (!findings->known)
        return inspect(docket, errand, &partner);
    if (findings->reason)
        return answer_refused(errand, findings->reason);
    if (errand->note.has_quote && docket->at > findings->quote_expires)
        return answer_refused(errand, ERROR_STALE_QUOTE);
    return answer_ruled(docket, errand, book_leg(docket, errand, ENTRY_XOUT, &terms));
}

static enum ruling propose_new_note(struct docket *docket, struct errand *errand)
{
    const struct note *note = &errand->note;
    bool has_clearing = !office_is_governed(docket->office) && clearing_exists(docket->db);
    enum error_code barred = has_clearing ? clearing_fault(docket->db, note) : ERROR_NONE;
    struct entry entry = entry_of(note->crosses ? ENTRY_XOUT : ENTRY_PAY, errand);
    if (barred && !rules_try(docket->trial, &entry, NULL))
        return answer_refused(errand, barred);
    if (note->crosses)
        return propose_outward(docket, errand);

    enum refusal refusal = rules_book(docket->trial, &entry, NULL);
    docket->is_full = !refusal && has_clearing && clearing_is_party(docket->db, note);
    docket->plain_count += !refusal && !docket->is_full;
    return answer_ruled(docket, errand, refusal);
}

/* A note keeps the answer that it first had, so a salt that is booked later is no `duplicate`. */
enum ruling propose_note(struct docket *docket, struct errand *errand)
{
    const struct note *note = &errand->note;
    if (!digest_equal(&note->from_circle, &docket->office->pin.id))
        return answer_ruled(docket, errand, REFUSAL_WRONG_CIRCLE);
    struct booked salt = booked(docket, TRACE_SALT, note);
    if (salt.height > 0 && digest_equal(&salt.id, &note->id))
        return answer_booked(errand, salt.height);

    bool was_refused = docket_recall_refusal(docket, errand);
    if (salt.height > 0 && !was_refused &&
        (salt.height == docket->height ? docket->at : books_tip(docket->db, salt.height).at) <=
            note->expires) {
        error_set(&errand->answer.error, ERROR_DUPLICATE);
        return answer_booked(errand, salt.height);
    }
    if (docket->at > note->expires)
        return answer_expired(docket, errand, &note->payer, note->expires);
    if (was_refused)
        return RULING_ANSWERED;

    enum ruling ruling = propose_new_note(docket, errand);
    enum error_code code = ruling == RULING_ANSWERED ? errand->answer.error.code : ERROR_NONE;
    if (code && code != ERROR_BUSY && code != ERROR_CLOCK && errand->answer.why != REFUSAL_LIFETIME)
        docket_keep_refusal(docket, errand, note->expires);
    return ruling;
}

/* A proven xout gets an xin or a public rej, so that its money is never held for long. */
enum ruling propose_arrival(struct docket *docket, struct errand *errand)
{
    const struct note *note = &errand->note;
    struct findings *findings = &errand->findings;
    if (!note->crosses || !pin_equal(&note->to_circle, &docket->office->pin) ||
        !digest_equal(&note->from_circle, &errand->origin->pin.id))
        return answer_ruled(docket, errand, REFUSAL_WRONG_CIRCLE);
    int64_t height = booked(docket, TRACE_ANSWER, note).height;
    if (height > 0)
        return answer_booked(errand, height);

    struct partnership partner;
    struct operator_terms terms = {0};
    if (!find_partner(docket, &note->from_circle, &partner, &terms))
        return answer_refused(errand, ERROR_BUSY);
    if (!findings->known)
        return inspect(docket, errand, terms.partner);
    if (!terms.partner || !findings->reason) {
        enum refusal refusal = book_leg(docket, errand, ENTRY_XIN, &terms);
        if (!refusal || refusal == REFUSAL_EARLY || refusal_code(refusal) == ERROR_BUSY)
            return answer_ruled(docket, errand, refusal);
        findings->reason = refusal_code(refusal);
    }
    return answer_ruled(docket, errand, book_leg(docket, errand, ENTRY_REJ, NULL));
}

enum ruling propose_closing(struct docket *docket, struct errand *errand)
{
    int64_t height = booked(docket, TRACE_SETTLEMENT, &errand->note).height;
    if (height > 0)
        return answer_booked(errand, height);
    enum entry_type type = errand->findings.reason ? ENTRY_XUNDO : ENTRY_XDONE;
    return answer_ruled(docket, errand, book_leg(docket, errand, type, NULL));
}
