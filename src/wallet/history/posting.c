#include "wallet/history/posting.h"

#include "base/i18n.h"
#include "base/text.h"
#include "store/decided.h"

struct posting posting_from_row(struct wallet *wallet, const struct rows *rows)
{
    struct posting posting = {
        .seq = rows_int(rows, 0),
        .height = rows_int(rows, 1),
        .at = rows_int(rows, 2),
        .has_note = !rows_is_null(rows, 4),
        .note = rows_digest(rows, 4),
        .amount = rows_amount(rows, 5),
        .balance = rows_amount(rows, 6),
        .has_other_circle = !rows_is_null(rows, 8),
        .other_circle = rows_digest(rows, 8),
        .is_unsigned = rows_int(rows, 10) == 0,
        .is_decided = rows_int(rows, 10) == SIGNED_BY_HEART,
    };
    text_copy(posting.type, sizeof posting.type, rows_text(rows, 3));
    text_copy(posting.other.name, sizeof posting.other.name, rows_text(rows, 7));
    text_copy(posting.ref.text, sizeof posting.ref.text, rows_text(rows, 9));
    text_copy(posting.memo, sizeof posting.memo, rows_text(rows, 11));
    text_copy(posting.sale.text, sizeof posting.sale.text, rows_text(rows, 12));
    text_copy(posting.category, sizeof posting.category, rows_text(rows, 13));
    text_copy(posting.message, sizeof posting.message, rows_text(rows, 14));
    text_copy(posting.name, sizeof posting.name,
              person_name(wallet, posting_circle(&posting, wallet), &posting.other).text);
    return posting;
}

bool posting_is_usual(const struct posting *posting)
{
    return text_equal(posting->type, "pay");
}

const struct digest *posting_circle(const struct posting *posting, const struct wallet *wallet)
{
    return posting->has_other_circle ? &posting->other_circle : &wallet->link.pin.id;
}

size_t postings_recent(struct wallet *wallet, struct posting *postings, size_t most)
{
    SCOPED(rows) rows =
        db_query(wallet->db,
                 SELECT_POSTINGS "WHERE e.circle = ?1 AND e.key = ?2 AND e.height <= " FINAL_HEIGHT
                                 " ORDER BY e.seq DESC",
                 own_circle_row(wallet), db_key(&wallet->key));
    size_t count = 0;
    while (count < most && rows_next(&rows))
        postings[count++] = posting_from_row(wallet, &rows);
    return count;
}

bool booked_note(struct reader *reader, int64_t height, const struct digest *id, struct note *note)
{
    OWNED(block) *block = reader_block(reader, height);
    for (size_t i = 0; block && i < block->entry_count; i++) {
        const struct note *embedded = block->entries[i].note;
        if (embedded && digest_equal(&embedded->id, id)) {
            *note = *embedded;
            return true;
        }
    }
    return false;
}

struct phrase posting_words(const struct posting *posting)
{
    if (*posting->memo || !*posting->message)
        return phrase_of(posting->memo);
    return phrase_format("\"%s\"", posting->message);
}

const char *phrase_posting(const struct posting *posting)
{
    static const struct {
        const char *type;
        const char *phrase;
    } phrases[] = {
        {"opening", N_("Opening balance")},    {"xundo", N_("Returned")},
        {"xout", N_("To another circle")}, /* whether it arrived is the payment's status to say */
        {"resign", N_("Given up on leaving")}, {"project_pay", N_("Paid by a project")},
    };
    if (posting->is_unsigned)
        return _("Taken without your signature");
    if (posting->is_decided)
        return text_equal(posting->type, "fee") ? _("Fee, decided by the Heart")
                                                : _("Decided by the Heart");
    for (size_t i = 0; i < ARRAY_LEN(phrases); i++)
        if (text_equal(posting->type, phrases[i].type))
            return _(phrases[i].phrase);
    return posting->amount.minor < 0 ? _("Paid") : _("Received");
}
