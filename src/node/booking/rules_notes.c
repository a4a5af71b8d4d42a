/* Booking payments, and the legs of those between circles. */
#include "node/booking/rules.h"

#include "base/memory.h"
#include "node/admin/clearing.h"
#include "node/ledger/notices.h"
#include "node/serve/node.h"
#include "node/trade/leg_checker.h"

static int64_t booked_at(const struct batch *batch, enum mark_kind kind, const struct note *note,
                         struct digest *booked_note)
{
    struct mark mark = mark_of(kind, note);
    return books_mark(batch->db, &mark, booked_note);
}

static struct booking booking_of(enum entry_type type, const struct errand *errand)
{
    return (struct booking){
        .type = type,
        .note = &errand->note,
        .note_event = errand->event,
        .leg = errand->findings.leg,
        .reason = errand->findings.reason,
        .seals = errand->findings.seals,
        .seal_count = errand->findings.seal_count,
    };
}

static bool was_booked(enum ruling ruling, const struct errand *errand)
{
    return ruling == RULING_ANSWERED && !errand->answer.error.code;
}

/* Books it, and publishes again what it relies on. */
static enum ruling book_note(struct batch *batch, struct errand *errand, enum entry_type type)
{
    struct booking booking = booking_of(type, errand);
    enum ruling ruling = batch_book(batch, errand, &booking);
    if (was_booked(ruling, errand)) {
        notices_add_foreign(batch->db, errand->findings.block);
        notices_add_foreign(batch->db, errand->findings.quote);
    }
    return ruling;
}

/*
 * The payer can prove the note dead only by a later block, so the answer waits for one. Keys cost
 * nothing, so only a member's note earns a block of its own.
 */
static enum ruling answer_expired(struct batch *batch, struct errand *errand)
{
    const struct chain_tip *tip = &batch->node->ledger->tip;
    bool is_past = tip->at > errand->note.expires;
    if (!is_past && !batch_member(batch, &errand->note.payer))
        return answer_refused(errand, ERROR_NOT_MEMBER);
    batch->needs_block |= !is_past;
    errand->answer.position = is_past ? tip->height : batch->height;
    return answer_refused(errand, ERROR_EXPIRED);
}

static enum error_code earlier_refusal(const struct batch *batch, const struct note *note)
{
    SCOPED(rows) rows =
        db_query(batch->db, "SELECT reason FROM refusals WHERE note = ?1", db_digest(&note->id));
    return rows_next(&rows) ? error_from_name(rows_text(&rows, 0)) : ERROR_NONE;
}

/* Whoever was told no may pay again, so this note must never be booked after all. */
static enum ruling refuse_for_good(struct batch *batch, struct errand *errand, enum error_code code)
{
    db_run(batch->db, "DELETE FROM refusals WHERE expires < ?1",
           db_int(batch->node->ledger->tip.at));
    db_run(batch->db, "INSERT INTO refusals VALUES (?1, ?2, ?3)", db_digest(&errand->note.id),
           db_text(error_name(code)), db_int(errand->note.expires));
    return answer_refused(errand, code);
}

static enum error_code payer_fault(const struct batch *batch, const struct note *note)
{
    const struct line *payer = batch_member(batch, &note->payer);
    if (!payer)
        return ERROR_NOT_MEMBER;
    if (!note->crosses && !batch_member(batch, &note->receiver))
        return ERROR_UNKNOWN_RECEIVER;
    return line_spendable(payer).minor < note->amount.minor ? ERROR_NO_COVER
                                                            : clearing_fault(batch->db, note);
}

static enum ruling inspect(struct batch *batch, struct errand *errand,
                           const struct partner *partner)
{
    if (partner) {
        free(errand->origin);
        errand->origin = xmalloc(sizeof *errand->origin);
        *errand->origin = partner->link;
    }
    leg_checkers_submit(batch->node->leg_checkers, errand, partner != NULL);
    return RULING_HANDED_ON;
}

static enum ruling rule_outward(struct batch *batch, struct errand *errand)
{
    const struct note *note = &errand->note;
    const struct findings *findings = &errand->findings;
    const struct policy *policy = batch_policy(batch);
    if (!policy)
        return answer_refused(errand, ERROR_BUSY);
    const struct partner *partner = policy_partner(policy, &note->to_circle.id);
    int64_t bought = note->amount.minor - books_trade(batch->db, &note->to_circle.id).minor;
    if (!partner || !pin_equal(&partner->link.pin, &note->to_circle) ||
        bought > partner->limit.minor)
        return refuse_for_good(batch, errand, ERROR_NO_PARTNER);

    if (!findings->known)
        return inspect(batch, errand, partner);
    if (findings->reason)
        return refuse_for_good(batch, errand, findings->reason);
    if (note->has_quote && batch->at > findings->quote_expires)
        return refuse_for_good(batch, errand, ERROR_STALE_QUOTE);
    return book_note(batch, errand, ENTRY_XOUT);
}

static enum ruling rule_new_note(struct batch *batch, struct errand *errand)
{
    const struct note *note = &errand->note;
    if (!note_lives_within(note, batch->office->params.note_ttl_s))
        return answer_refused(errand, ERROR_BAD_NOTE);
    if (!note_is_due(note, batch->at))
        return answer_refused(errand, ERROR_CLOCK);

    enum error_code fault = payer_fault(batch, note);
    if (fault)
        return refuse_for_good(batch, errand, fault);
    enum ruling ruling =
        note->crosses ? rule_outward(batch, errand) : book_note(batch, errand, ENTRY_PAY);

    /* A balance would have passed 15 digits. */
    if (ruling == RULING_ANSWERED && errand->answer.error.code == ERROR_NO_COVER)
        return refuse_for_good(batch, errand, ERROR_NO_COVER);
    return ruling;
}

static int64_t time_of_block(const struct batch *batch, int64_t height)
{
    return height == batch->height ? batch->at : books_tip(batch->db, height).at;
}

/* A note keeps the answer that it first had, so a salt that is booked later is no `duplicate`. */
enum ruling rule_note(struct batch *batch, struct errand *errand)
{
    const struct note *note = &errand->note;
    if (!digest_equal(&note->from_circle, &batch->node->pin.id))
        return answer_refused(errand, ERROR_WRONG_CIRCLE);

    struct digest booked_note;
    int64_t height = booked_at(batch, MARK_SALT, note, &booked_note);
    if (height > 0 && digest_equal(&booked_note, &note->id))
        return answer_booked(errand, height);

    enum error_code refusal = earlier_refusal(batch, note);
    if (height > 0 && !refusal && time_of_block(batch, height) <= note->expires) {
        error_set(&errand->answer.error, ERROR_DUPLICATE);
        return answer_booked(errand, height);
    }
    if (batch->at > note->expires)
        return answer_expired(batch, errand);
    return refusal ? answer_refused(errand, refusal) : rule_new_note(batch, errand);
}

static enum error_code arrival_fault(const struct batch *batch, const struct errand *errand,
                                     const struct partner *partner)
{
    const struct note *note = &errand->note;
    int64_t sold = books_trade(batch->db, &note->from_circle).minor + note->to_amount.minor;
    if (!partner || !pin_equal(&partner->link.pin, &errand->findings.leg.circle))
        return ERROR_NO_PARTNER;
    if (errand->findings.reason)
        return errand->findings.reason;
    if (batch->at > note->expires)
        return ERROR_EXPIRED;
    if (!note_lives_within(note, batch->office->params.note_ttl_s))
        return ERROR_BAD_NOTE;
    if (!batch_member(batch, &note->receiver))
        return ERROR_UNKNOWN_RECEIVER;
    return sold > partner->limit.minor ? ERROR_NO_PARTNER : ERROR_NONE;
}

/* A proven xout gets an xin or a public rej, so that its money is never held for long. */
static enum ruling answer_arrival(struct batch *batch, struct errand *errand,
                                  const struct partner *partner)
{
    enum error_code fault = arrival_fault(batch, errand, partner);
    if (!fault && !note_is_due(&errand->note, batch->at))
        return answer_refused(errand, ERROR_CLOCK);
    if (!fault) {
        enum ruling ruling = book_note(batch, errand, ENTRY_XIN);
        if (ruling != RULING_ANSWERED || was_booked(ruling, errand))
            return ruling;
        fault = errand->answer.error.code;
        errand->answer.error.code = ERROR_NONE;
    }
    errand->findings.reason = fault;
    return book_note(batch, errand, ENTRY_REJ);
}

enum ruling rule_arrival(struct batch *batch, struct errand *errand)
{
    const struct note *note = &errand->note;
    if (!note->crosses || !pin_equal(&note->to_circle, &batch->node->pin) ||
        !digest_equal(&note->from_circle, &errand->origin->pin.id))
        return answer_refused(errand, ERROR_WRONG_CIRCLE);
    int64_t height = booked_at(batch, MARK_ANSWERED, note, NULL);
    if (height > 0)
        return answer_booked(errand, height);

    const struct policy *policy = batch_policy(batch);
    if (!policy)
        return answer_refused(errand, ERROR_BUSY);
    const struct partner *partner = policy_partner(policy, &note->from_circle);
    return errand->findings.known ? answer_arrival(batch, errand, partner)
                                  : inspect(batch, errand, partner);
}

enum ruling rule_closing(struct batch *batch, struct errand *errand)
{
    int64_t height = booked_at(batch, MARK_SETTLED, &errand->note, NULL);
    if (height > 0)
        return answer_booked(errand, height);
    return book_note(batch, errand, errand->findings.reason ? ENTRY_XUNDO : ENTRY_XDONE);
}
