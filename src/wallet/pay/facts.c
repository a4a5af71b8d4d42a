#include "wallet/pay/facts.h"

#include "core/ledger/link.h"
#include "store/forks.h"

int64_t facts_lines_since(const struct note *note, bool has_token)
{
    return has_token ? 0 : max_int64(0, note->created_at - NOTE_EARLY_S);
}

struct reader *facts_other_reader(struct wallet *wallet, const struct note *note,
                                  struct error *error)
{
    struct link link = link_of_note(note);
    return wallet_reader_for(wallet, &link, error);
}

static enum finding finding_at(struct reader *reader, int64_t height)
{
    if (height == 0)
        return UNSEEN;
    bool final = reader_copies(reader, height).final;
    return final && forks_alarm(reader_evidence(reader)) != ALARM_RAISED ? SEEN_FINAL : SEEN;
}

/* The newest final block at or below `height` whose time is past `expires`, or 0. */
static int64_t final_block_after(struct reader *reader, int64_t height, int64_t expires)
{
    struct evidence *evidence = reader_evidence(reader);
    struct stored_block block;
    while (height > 0 && evidence_find(evidence, height, &block) && block.at > expires) {
        if (block.valid && finding_at(reader, height) == SEEN_FINAL)
            return height;
        height = db_number(evidence->db,
                           "SELECT max(height) FROM blocks WHERE circle = ?1 AND height < ?2",
                           db_int(evidence->circle), db_int(height));
    }
    return 0;
}

static enum finding finding_of_xin(struct wallet *wallet, const struct note *note)
{
    struct reader *other = note->crosses ? facts_other_reader(wallet, note, NULL) : NULL;
    if (!other)
        return UNSEEN;
    return finding_at(other, evidence_bookings(reader_evidence(other), &note->id).xin);
}

bool facts_gather(struct wallet *wallet, const struct note *note, bool has_token,
                  struct payment_facts *facts, struct error *error)
{
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader)
        return false;
    struct evidence *evidence = reader_evidence(reader);
    /* The standing can only prove a note dead, which takes a block from after its end. */
    reader_load_offices(reader);
    struct balance standing = {0};
    int64_t tip_at = circle_time(reader);
    if ((tip_at == 0 || tip_at > note->expires) && evidence_bookings(evidence, &note->id).pay == 0)
        standing = balance_recall(reader, &note->payer);
    *facts = (struct payment_facts){
        .crosses = note->crosses,
        .xin = finding_of_xin(wallet, note),
        .proven_at = standing.height,
        .past_expiry = final_block_after(reader, standing.height, note->expires),
    };

    /*
     * These three argue from what isn't there, so a failed query must not pass for an empty one.
     * And the lines come first: another process may store the booking's block at any moment.
     */
    int64_t newest = standing.has_line ? standing.line.height : 0;
    facts->lines_whole = newest == 0 || evidence_line_gap(evidence, &note->payer, newest,
                                                          facts_lines_since(note, has_token)) == 0;
    struct bookings bookings = evidence_bookings(evidence, &note->id);
    struct digest booked = note->id;
    int64_t salt_height = evidence_salt_booking(evidence, &note->payer, &note->salt, &booked);
    if (!db_check(wallet->db, error))
        return false;

    facts->booking = finding_at(reader, note->crosses ? bookings.xout : bookings.pay);
    facts->xundo = finding_at(reader, bookings.xundo);
    facts->rival = digest_equal(&booked, &note->id) ? UNSEEN : finding_at(reader, salt_height);
    return db_check(wallet->db, error);
}

const struct entry *block_booking(const struct block *block, const struct digest *note)
{
    const struct entry *pay = block_entry(block, ENTRY_PAY, note);
    return pay ? pay : block_entry(block, ENTRY_XOUT, note);
}
