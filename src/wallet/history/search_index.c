#include "wallet/history/search_index.h"

#include "base/hex.h"
#include "base/i18n.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/amount_typed.h"

enum {
    DIGIT_BITS = 4,
    PREFIX_DIGITS = 16,
    HEX_SEARCH_MIN = 4 /* as in a short fingerprint */
};

/* The first 64 bits of a key, a note or a ref, which tell them apart well enough for a search. */
typedef uint64_t prefix;

struct indexed_entry {
    int64_t seq;
    int64_t at;
    struct amount amount;
    prefix other; /* each of these is 0 if there is none */
    prefix note;
    prefix ref;
    bool is_abroad;
    bool is_unsigned;
};

const char *entry_filter_phrase(enum entry_filter filter)
{
    static const char *const phrases[ENTRY_FILTER_COUNT] = {
        [ENTRIES_ALL] = N_("all entries"),
        [ENTRIES_IN] = N_("money in"),
        [ENTRIES_OUT] = N_("money out"),
        [ENTRIES_ABROAD] = N_("with other circles"),
        [ENTRIES_UNSIGNED] = N_("taken without your signature"),
    };
    return _(phrases[filter]);
}

/* By a table, since the branches of hex_digit() would take half the time of loading. */
static prefix prefix_of_hex(const char *hex)
{
    static const uint8_t values[UINT8_MAX + 1] = {
        ['1'] = 1, 2,  3,  4,  5,          6,  7,  8,  9,  ['A'] = 10, 11,
        12,        13, 14, 15, ['a'] = 10, 11, 12, 13, 14, 15};
    if (strnlen(hex, PREFIX_DIGITS) < PREFIX_DIGITS)
        return 0;
    prefix start = 0;
    for (size_t i = 0; i < PREFIX_DIGITS; i++)
        start = start << DIGIT_BITS | values[(uint8_t)hex[i]];
    return start;
}

static prefix prefix_of_digest(struct digest digest)
{
    prefix start = 0;
    for (size_t i = 0; i < sizeof start; i++)
        start = start << 2 * DIGIT_BITS | digest.bytes[i];
    return start;
}

void search_index_clear(struct search_index *index)
{
    free(index->entries);
    *index = (struct search_index){0};
}

void search_index_load(struct search_index *index, struct wallet *wallet, size_t limit)
{
    search_index_clear(index);
    SCOPED(rows) rows = db_query(wallet->db,
                                 "SELECT seq, at, amount, other, note, ref, other_circle NOTNULL,"
                                 " signed FROM entries WHERE circle = ?1 AND key = ?2"
                                 " ORDER BY seq DESC",
                                 own_circle_row(wallet), db_key(&wallet->key));
    while (index->count < limit && rows_next(&rows)) {
        struct indexed_entry entry = {
            .seq = rows_int(&rows, 0),
            .at = rows_int(&rows, 1),
            .amount = rows_amount(&rows, 2),
            .other = prefix_of_hex(rows_text(&rows, 3)),
            .note = prefix_of_digest(rows_digest(&rows, 4)),
            .ref = prefix_of_hex(rows_text(&rows, 5)),
            .is_abroad = rows_int(&rows, 6),
            .is_unsigned = !rows_int(&rows, 7),
        };
        index->unsigned_count += entry.is_unsigned;
        ARRAY_PUSH(index->entries, index->count, entry);
    }
}

/* Sorted. */
struct prefixes {
    prefix *items;
    size_t count;
};

static int compare_prefixes(const void *a, const void *b)
{
    prefix first = *(const prefix *)a;
    prefix second = *(const prefix *)b;
    return (first > second) - (first < second);
}

/* `sql` selects hex texts by ?1. */
static struct prefixes find_prefixes(struct wallet *wallet, const char *sql, const char *folded)
{
    struct prefixes prefixes = {0};
    SCOPED(rows) rows = db_query(wallet->db, sql, db_text(folded));
    while (rows_next(&rows))
        ARRAY_PUSH(prefixes.items, prefixes.count, prefix_of_hex(rows_text(&rows, 0)));
    array_sort(prefixes.items, prefixes.count, sizeof *prefixes.items, compare_prefixes);
    return prefixes;
}

static bool prefixes_have(const struct prefixes *prefixes, prefix wanted)
{
    return prefixes->count > 0 &&
           bsearch(&wanted, prefixes->items, prefixes->count, sizeof wanted, compare_prefixes);
}

/* All that a typed text may mean. `{0}` matches nothing. */
struct meanings {
    struct amount amount; /* of either sign, unless it is below 0 */
    int64_t seq;
    struct interval days;
    prefix start;
    prefix start_mask;
    struct prefixes people;
    struct prefixes notes;
    struct prefixes refs;
};

static void meanings_clear(struct meanings *meanings)
{
    free(meanings->people.items);
    free(meanings->notes.items);
    free(meanings->refs.items);
}

/* Fingerprints are shown in groups, so spaces don't count. */
static void read_start(struct meanings *meanings, const char *text)
{
    if (text[strspn(text, "0123456789abcdef ")])
        return;
    size_t digits = 0;
    prefix mask = 0;
    for (; *text && digits < PREFIX_DIGITS; text++) {
        if (*text == ' ')
            continue;
        size_t shift = (PREFIX_DIGITS - ++digits) * DIGIT_BITS;
        meanings->start |= (prefix)hex_digit(*text) << shift;
        mask |= (prefix)hex_digit('f') << shift;
    }
    meanings->start_mask = digits >= HEX_SEARCH_MIN ? mask : 0;
}

static void read_figures(struct meanings *meanings, struct wallet *wallet, const char *text)
{
    const struct office *office = wallet_office(wallet);
    if (!office ||
        !amount_from_typed(&meanings->amount, text, &office->currency, AMOUNT_SIGNED, NULL))
        meanings->amount.minor = 0;
    if (text[0] != '#' || !text_to_int(text + 1, JSON_INT_MAX, &meanings->seq))
        meanings->seq = 0;
    struct period period;
    SCOPED(calendar) calendar = {0};
    if (calendar_load(&calendar, wallet, NULL) &&
        period_parse(&period, text, calendar_day(&calendar, clock_now()), NULL))
        meanings->days = calendar_interval(&calendar, period);
}

static void read_meanings(struct meanings *meanings, struct wallet *wallet, const char *text)
{
    AUTO_FREE char *folded = text_folded(text);
    read_figures(meanings, wallet, text);
    read_start(meanings, folded);
    meanings->people =
        find_prefixes(wallet,
                      "SELECT account FROM contacts WHERE instr(folded, ?1) UNION ALL"
                      " SELECT account FROM members WHERE instr(folded(name), ?1)",
                      folded);
    meanings->notes = find_prefixes(
        wallet,
        "SELECT hex(note) FROM memos WHERE instr(folded(text), ?1) UNION ALL"
        " SELECT hex(e.note) FROM (SELECT DISTINCT note FROM letters WHERE note NOTNULL) e"
        " WHERE instr(folded(coalesce(" PAYMENT_MESSAGE_OF_E ", '')), ?1)",
        folded);
    meanings->refs = find_prefixes(
        wallet, "SELECT ref FROM requests WHERE memo != '' AND instr(folded(memo), ?1)", folded);
}

static bool starts_as_typed(const struct meanings *meanings, prefix value)
{
    return meanings->start_mask && value && (value & meanings->start_mask) == meanings->start;
}

static bool matches(const struct indexed_entry *entry, const struct meanings *meanings)
{
    int64_t amount = meanings->amount.minor;
    if (entry->amount.minor == amount || (amount > 0 && entry->amount.minor == -amount))
        return true;
    if (entry->seq == meanings->seq ||
        (entry->at >= meanings->days.from && entry->at < meanings->days.until))
        return true;
    if (starts_as_typed(meanings, entry->other) || starts_as_typed(meanings, entry->note) ||
        starts_as_typed(meanings, entry->ref))
        return true;
    return prefixes_have(&meanings->people, entry->other) ||
           prefixes_have(&meanings->notes, entry->note) ||
           (entry->amount.minor > 0 && prefixes_have(&meanings->refs, entry->ref));
}

static bool passes(const struct indexed_entry *entry, enum entry_filter filter)
{
    switch (filter) {
    case ENTRIES_IN:
        return entry->amount.minor > 0;
    case ENTRIES_OUT:
        return entry->amount.minor < 0;
    case ENTRIES_ABROAD:
        return entry->is_abroad;
    case ENTRIES_UNSIGNED:
        return entry->is_unsigned;
    default:
        return true;
    }
}

void search_index_find(const struct search_index *index, struct wallet *wallet, const char *typed,
                       enum entry_filter filter, struct numbers *found)
{
    AUTO_FREE char *text = text_trimmed(typed);
    SCOPED(meanings) meanings = {0};
    if (*text)
        read_meanings(&meanings, wallet, text);
    for (size_t i = 0; i < index->count; i++) {
        const struct indexed_entry *entry = &index->entries[i];
        if (passes(entry, filter) && (!*text || matches(entry, &meanings)))
            ARRAY_PUSH(found->items, found->count, entry->seq);
    }
}
