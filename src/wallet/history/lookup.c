#include "wallet/history/lookup.h"

#include "base/i18n.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"

static bool read_entry_number(const char *text, int64_t *seq)
{
    return text_to_int(text + (text[0] == '#'), JSON_INT_MAX, seq);
}

bool lookup_posting(struct wallet *wallet, const struct digest *note, struct posting *posting)
{
    int64_t seq = db_number(wallet->db,
                            "SELECT seq FROM bookings WHERE note = ?1 AND circle = ?2"
                            " AND type IN ('pay', 'xout', 'xin')",
                            db_digest(note), own_circle_row(wallet));
    return history_posting(wallet, seq, posting);
}

/* By the entry's number unless that is 0, and then `note` is set already. */
static bool find_note(struct wallet *wallet, int64_t seq, struct digest *note)
{
    struct posting posting;
    if (seq == 0)
        return db_number(wallet->db,
                         "SELECT 1 FROM bookings WHERE note = ?1"
                         " UNION ALL SELECT 1 FROM payments WHERE note = ?1",
                         db_digest(note));
    if (!history_posting(wallet, seq, &posting))
        return false;
    *note = posting.note;
    return posting.has_note;
}

static bool fail_to_find(struct wallet *wallet, const struct balance *balance, struct error *error)
{
    SCOPED(coverage) coverage = {0};
    history_cover(wallet, balance, ALL_TIME, &coverage);
    if (!db_check(wallet->db, error))
        return false;
    if (!coverage.is_complete)
        return failf(error, balance->status == BALANCE_FORK ? ERROR_FORK : ERROR_INCOMPLETE,
                     _("That payment isn't in your history as far as it is known. %s"),
                     coverage_phrase(&coverage, balance).text);
    return failf(error, ERROR_NOT_FOUND,
                 _("No payment of yours has that note or number. \"krog history\" lists them."));
}

bool lookup_note(struct wallet *wallet, const char *typed, struct patience patience,
                 struct digest *note, struct error *error)
{
    AUTO_FREE char *trimmed = text_trimmed(typed);
    AUTO_FREE char *folded = text_folded(trimmed);
    int64_t seq = 0;
    if (!digest_from_hex(note, folded) && (!read_entry_number(folded, &seq) || seq == 0))
        return failf(error, ERROR_USAGE,
                     _("Name the payment by its number in \"krog history\", or by the 64 "
                       "characters of its note."));
    if (find_note(wallet, seq, note))
        return true;
    struct error trouble;
    struct balance balance = history_sync(wallet, NULL, patience, &trouble);
    return find_note(wallet, seq, note) || fail_to_find(wallet, &balance, error);
}

bool lookup_entry(struct wallet *wallet, const char *typed, struct patience patience, int64_t *seq,
                  struct error *error)
{
    struct digest note;
    struct posting posting;
    bool has_note = lookup_note(wallet, typed, patience, &note, error);
    if (read_entry_number(typed, seq) && history_posting(wallet, *seq, &posting))
        return true;
    if (!has_note)
        return false;
    if (!lookup_posting(wallet, &note, &posting))
        return failf(error, ERROR_NOT_FOUND,
                     _("No block books that payment. See \"krog payments\"."));
    *seq = posting.seq;
    return true;
}
