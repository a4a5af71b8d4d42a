#include "wallet/history/receipts.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "reader/prove/blocks.h"
#include "store/evidence.h"
#include "store/forks.h"
#include "wallet/pay/facts.h"
#include "wallet/text/moment.h"

#include <string.h>

bool lineage_recall(struct lineage *lineage, struct reader *reader, int64_t height,
                    struct error *error)
{
    struct evidence *evidence = reader_evidence(reader);
    lineage->pin = evidence->pin;
    int64_t below = max_int64(height, 2);
    for (int64_t at = 1; at > 0 && at < below; at = evidence_next_office(evidence, at)) {
        struct event *event = evidence_event(evidence, at);
        if (!event)
            return fail(error, ERROR_STORAGE);
        event_list_add(&lineage->offices, event);
    }
    lineage->block = evidence_event(evidence, height);
    return db_check(evidence->db, error) && (lineage->block || fail(error, ERROR_STORAGE));
}

static bool fail_as_unpaid(struct error *error)
{
    return failf(error, ERROR_NOT_FINAL,
                 _("That payment isn't known to have arrived, so it has no receipt. See \"krog "
                   "payments\"."));
}

/* The height at which the circle books the note, as far as the store knows. */
static int64_t booked_at(struct reader *reader, const struct digest *note)
{
    struct bookings bookings = evidence_bookings(reader_evidence(reader), note);
    return max_int64(bookings.pay, max_int64(bookings.xout, bookings.xin));
}

static bool add_side(struct receipt *receipt, struct wallet *wallet, struct reader *reader,
                     struct patience patience, struct error *error)
{
    if (wallet->net && booked_at(reader, &receipt->note) == 0 &&
        !blocks_find_note(reader, &receipt->note, patience, error))
        return false;
    int64_t height = booked_at(reader, &receipt->note);
    if (height == 0)
        return fail_as_unpaid(error);
    return forks_check(reader_evidence(reader), error) &&
           blocks_await_final(reader, height, patience, error) &&
           lineage_recall(&receipt->sides[receipt->side_count++], reader, height, error);
}

bool receipt_issue(struct buf *out, struct wallet *wallet, const struct digest *note,
                   struct patience patience, struct error *error)
{
    SCOPED(receipt) receipt = {.note = *note};
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader || !add_side(&receipt, wallet, reader, patience, error))
        return false;
    OWNED(block) *block = reader_block(reader, booked_at(reader, note));
    const struct entry *sent = block ? block_entry(block, ENTRY_XOUT, note) : NULL;
    if (sent) {
        struct reader *other = facts_other_reader(wallet, sent->note, error);
        if (!other || !add_side(&receipt, wallet, other, patience, error))
            return false;
    }
    receipt_write(out, &receipt);
    return true;
}

void checked_receipt_clear(struct checked_receipt *checked)
{
    receipt_facts_clear(&checked->facts);
    *checked = (struct checked_receipt){0};
}

/* Retired witnesses can sign anything, and a receipt can leave out the block that retired them. */
static bool contradicts_home(const struct receipt_side *side, struct reader *reader)
{
    const struct office *office = reader_office_at(reader, side->head.height);
    struct stored_block stored;
    if (evidence_find(reader_evidence(reader), side->head.height, &stored))
        return !digest_equal(&stored.head.digest, &side->head.digest);
    return office && office->height > side->office->height;
}

/* Whether the home has followed the office as far as that height, and found the receipt's. */
static bool knows_office(const struct receipt_side *side, struct reader *reader)
{
    struct evidence *evidence = reader_evidence(reader);
    int64_t final = db_number(evidence->db,
                              "SELECT height FROM blocks WHERE circle = ?1 AND height >= ?2"
                              " AND final LIMIT 1",
                              db_int(evidence->circle), db_int(side->head.height));
    const struct office *office = reader_office_at(reader, side->head.height);
    return final > 0 && office && office->height == side->office->height &&
           office->signer_count == side->office->signer_count &&
           memcmp(office->signers, side->office->signers,
                  office->signer_count * sizeof *office->signers) == 0;
}

static bool check_at_home(struct checked_receipt *checked, struct wallet *wallet,
                          struct patience patience, struct error *error)
{
    const struct receipt_side *side = receipt_pinned_side(&checked->facts);
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader)
        return false;
    /* Relays that don't answer leave it an offline check, which says what it can't know. */
    struct error why = {0};
    if (wallet->net && !blocks_await_final(reader, side->head.height, patience, &why) &&
        why.code == ERROR_INCOMPLETE && !contradicts_home(side, reader))
        return fail_as(error, &why);
    if (!forks_check(reader_evidence(reader), error))
        return false;
    if (contradicts_home(side, reader))
        return failf(error, ERROR_BAD_EVIDENCE,
                     _("The receipt doesn't hold: its block isn't the circle's, or its witnesses "
                       "had been retired. Don't take it as paid."));
    checked->is_office_confirmed = knows_office(side, reader);
    checked->copies = reader_copies(reader, side->head.height);
    return db_check(wallet->db, error);
}

bool receipt_check(struct checked_receipt *checked, const struct buf *file, const struct pin *pin,
                   struct wallet *wallet, struct patience patience, struct error *error)
{
    SCOPED(receipt) receipt = {0};
    if (!receipt_parse(&receipt, buf_text(file), file->length, error) ||
        !receipt_verify(&receipt, pin, &checked->facts, error))
        return false;
    bool is_own = wallet && wallet->has_circle && pin_equal(pin, &wallet->link.pin);
    return !is_own || check_at_home(checked, wallet, patience, error);
}

static void describe_side(struct summary *summary, const char *label,
                          const struct receipt_side *side)
{
    const struct office *office = side->office;
    if (!office)
        return;
    summary_add(summary, TONE_FACT, label, _("%s, block %lld, %s · confirmed by %zu of %zu"),
                office->name, (long long)side->head.height, moment_phrase(side->at).text,
                side->head.confirmed, office->signer_count);
    if (office->signer_count == 1)
        summary_add(summary, TONE_WARNING, "", "%s", phrase_witnesses(office).text);
}

static void describe_doubts(struct summary *summary, const struct checked_receipt *checked)
{
    if (checked->is_office_confirmed)
        summary_add(summary, TONE_ASIDE, NULL, "%s",
                    _("This home has followed the circle past that block, and knows its witnesses "
                      "to have been in office."));
    else
        summary_add(summary, TONE_WARNING, NULL, "%s",
                    _("An offline check can't know of a later change of witnesses that the receipt "
                      "leaves out: retired ones could have forged it."));
    if (checked->copies.final)
        summary_add(summary, TONE_ASIDE, NULL, _("This home saw the block on %zu of %zu relays."),
                    checked->copies.count, checked->copies.relays);
    else
        summary_add(summary, TONE_WARNING, NULL, "%s",
                    _("The number of copies on the relays isn't known offline, so neither is "
                      "whether the block is final."));
}

void summary_of_receipt(struct summary *summary, const struct checked_receipt *checked)
{
    const struct receipt_facts *facts = &checked->facts;
    const struct note *note = &facts->note;
    summary->title = xstrdup(_("The receipt holds"));
    if (facts->paid.office)
        summary_add(summary, TONE_FIGURE, _("Paid"), "%s",
                    phrase_money(note->amount, &facts->paid.office->currency).text);
    if (facts->arrived.office)
        summary_add(summary, TONE_FIGURE, _("Arrived"), "%s",
                    phrase_money(note->to_amount, &facts->arrived.office->currency).text);
    summary_add(summary, TONE_FACT, _("From"), "%s", key_hex(&note->payer).text);
    summary_add(summary, TONE_FACT, _("To"), "%s", key_hex(&note->receiver).text);
    if (*note->ref.text)
        summary_add(summary, TONE_FACT, _("Request"), "%s", note->ref.text);
    summary_add(summary, TONE_FACT, _("Note"), "%s", digest_hex(&note->id).text);
    describe_side(summary, _("Paid in"), &facts->paid);
    describe_side(summary, _("Arrived in"), &facts->arrived);
    describe_doubts(summary, checked);
}
