#include "wallet/lookup.h"

#include "base/hex.h"
#include "base/i18n.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/amount_typed.h"

enum {
    HEX_SEARCH_MIN = 4 /* as in a short fingerprint */
};

const char *sieve_phrase(enum sieve sieve)
{
    static const char *const phrases[SIEVE_COUNT] = {
        [SIEVE_ALL] = N_("all entries"),
        [SIEVE_IN] = N_("money in"),
        [SIEVE_OUT] = N_("money out"),
        [SIEVE_ABROAD] = N_("with other circles"),
        [SIEVE_UNSIGNED] = N_("taken without your signature"),
    };
    return _(phrases[sieve]);
}

/* All that a typed text may mean. */
struct meanings {
    char *folded;
    struct amount amount;  /* or 0 */
    int64_t seq;           /* or 0 */
    struct interval days;  /* or empty */
    struct hex_text start; /* of a key, a note or a ref; or empty */
};

static void meanings_clear(struct meanings *meanings)
{
    free(meanings->folded);
}

static bool read_entry_number(const char *text, int64_t *seq)
{
    return text_to_int(text + (text[0] == '#'), JSON_INT_MAX, seq);
}

/* Fingerprints are shown in groups. */
static struct hex_text hex_start(const char *folded)
{
    struct hex_text start = {""};
    size_t length = 0;
    for (; *folded && length + 1 < sizeof start.text; folded++) {
        if (hex_digit(*folded) >= 0)
            start.text[length++] = *folded;
        else if (*folded != ' ')
            return (struct hex_text){""};
    }
    return length >= HEX_SEARCH_MIN ? start : (struct hex_text){""};
}

static struct meanings meanings_of(struct wallet *wallet, const char *typed)
{
    AUTO_FREE char *trimmed = text_trimmed(typed);
    struct meanings meanings = {.folded = text_folded(trimmed)};
    meanings.start = hex_start(meanings.folded);
    const struct office *office = wallet_office(wallet);
    if (!office ||
        !amount_from_typed(&meanings.amount, trimmed, &office->currency, AMOUNT_SIGNED, NULL))
        meanings.amount.minor = 0;
    if (trimmed[0] != '#' || !read_entry_number(trimmed, &meanings.seq))
        meanings.seq = 0;
    struct period period;
    SCOPED(calendar) calendar = {0};
    if (*trimmed && period_parse(&period, trimmed, NULL) && calendar_load(&calendar, wallet, NULL))
        meanings.days = calendar_interval(&calendar, period);
    return meanings;
}

/* Each list of matches is made once, and tried only if it isn't empty. ?3 is an enum sieve. */
static const char search_sql[] =
    "WITH named AS MATERIALIZED (SELECT account FROM contacts WHERE instr(folded, ?4)"
    "  UNION ALL SELECT account FROM members WHERE name != '' AND instr(folded(name), ?4)),"
    " noted AS MATERIALIZED (SELECT note FROM memos WHERE instr(folded(text), ?4)),"
    " asked AS MATERIALIZED (SELECT ref FROM requests WHERE memo != '' AND instr(folded(memo), ?4))"
    " SELECT seq FROM entries WHERE circle = ?1 AND key = ?2"
    " AND CASE ?3 WHEN 1 THEN amount > 0 WHEN 2 THEN amount < 0"
    "  WHEN 3 THEN other_circle IS NOT NULL WHEN 4 THEN NOT signed ELSE 1 END"
    " AND CASE WHEN ?4 = '' THEN 1"
    "  WHEN amount = ?5 OR (?5 > 0 AND amount = -?5) OR seq = ?6 OR (at >= ?7 AND at < ?8) THEN 1"
    "  WHEN EXISTS (SELECT 1 FROM named) AND other IN named THEN 1"
    "  WHEN EXISTS (SELECT 1 FROM noted) AND note IN noted THEN 1"
    "  WHEN EXISTS (SELECT 1 FROM asked) AND amount > 0 AND ref IN asked THEN 1"
    "  WHEN ?9 != '' THEN other BETWEEN ?9 AND ?10 OR ref BETWEEN ?9 AND ?10"
    "   OR note BETWEEN ?11 AND ?12 END"
    " ORDER BY seq DESC LIMIT ?13";

/* The start, filled up with a digit to the length of a key. */
static struct hex_text filled(struct hex_text start, char digit)
{
    size_t length = strlen(start.text);
    memset(start.text + length, digit, sizeof start.text - 1 - length);
    return start;
}

void lookup_search(struct wallet *wallet, const char *typed, enum sieve sieve, size_t limit,
                   struct numbers *found)
{
    SCOPED(meanings) meanings = meanings_of(wallet, typed);
    struct hex_text end = filled(meanings.start, 'f');
    struct digest lowest;
    struct digest highest;
    if (!digest_from_hex(&lowest, filled(meanings.start, '0').text) ||
        !digest_from_hex(&highest, end.text))
        return;
    SCOPED(rows) rows =
        db_query(wallet->db, search_sql, own_circle_row(wallet), db_key(&wallet->key),
                 db_int(sieve), db_text(meanings.folded), db_amount(meanings.amount),
                 db_int(meanings.seq), db_int(meanings.days.from), db_int(meanings.days.until),
                 db_text(meanings.start.text), db_text(end.text), db_digest(&lowest),
                 db_digest(&highest), db_int((int64_t)min_size(limit, INT64_MAX)));
    while (rows_next(&rows))
        ARRAY_PUSH(found->items, found->count, rows_int(&rows, 0));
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
