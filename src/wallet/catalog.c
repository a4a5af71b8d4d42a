#include "wallet/catalog.h"

#include "base/hex.h"
#include "base/i18n.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/amount_typed.h"

enum {
    DIGIT_BITS = 4,
    STUB_DIGITS = 16,
    HEX_SEARCH_MIN = 4 /* as in a short fingerprint */
};

/* The first 64 bits of a key, a note or a ref, which tell them apart well enough for a search. */
typedef uint64_t stub;

struct card {
    int64_t seq;
    int64_t at;
    struct amount amount;
    stub other; /* each of these is 0 if there is none */
    stub note;
    stub ref;
    bool is_abroad;
    bool is_unsigned;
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

/* By a table, since the branches of hex_digit() would take half the time of loading. */
static stub stub_of_hex(const char *hex)
{
    static const uint8_t values[UINT8_MAX + 1] = {
        ['1'] = 1, 2,  3,  4,  5,          6,  7,  8,  9,  ['A'] = 10, 11,
        12,        13, 14, 15, ['a'] = 10, 11, 12, 13, 14, 15};
    if (strnlen(hex, STUB_DIGITS) < STUB_DIGITS)
        return 0;
    stub start = 0;
    for (size_t i = 0; i < STUB_DIGITS; i++)
        start = start << DIGIT_BITS | values[(uint8_t)hex[i]];
    return start;
}

static stub stub_of_digest(struct digest digest)
{
    stub start = 0;
    for (size_t i = 0; i < sizeof start; i++)
        start = start << 2 * DIGIT_BITS | digest.bytes[i];
    return start;
}

void catalog_clear(struct catalog *catalog)
{
    free(catalog->cards);
    *catalog = (struct catalog){0};
}

void catalog_load(struct catalog *catalog, struct wallet *wallet, size_t limit)
{
    catalog_clear(catalog);
    SCOPED(rows) rows = db_query(wallet->db,
                                 "SELECT seq, at, amount, other, note, ref, other_circle NOTNULL,"
                                 " signed FROM entries WHERE circle = ?1 AND key = ?2"
                                 " ORDER BY seq DESC",
                                 own_circle_row(wallet), db_key(&wallet->key));
    while (catalog->count < limit && rows_next(&rows)) {
        struct card card = {
            .seq = rows_int(&rows, 0),
            .at = rows_int(&rows, 1),
            .amount = rows_amount(&rows, 2),
            .other = stub_of_hex(rows_text(&rows, 3)),
            .note = stub_of_digest(rows_digest(&rows, 4)),
            .ref = stub_of_hex(rows_text(&rows, 5)),
            .is_abroad = rows_int(&rows, 6),
            .is_unsigned = !rows_int(&rows, 7),
        };
        catalog->unsigned_count += card.is_unsigned;
        ARRAY_PUSH(catalog->cards, catalog->count, card);
    }
}

/* Sorted. */
struct stubs {
    stub *items;
    size_t count;
};

static int compare_stubs(const void *a, const void *b)
{
    stub first = *(const stub *)a;
    stub second = *(const stub *)b;
    return (first > second) - (first < second);
}

/* `sql` selects hex texts by ?1. */
static struct stubs find_stubs(struct wallet *wallet, const char *sql, const char *folded)
{
    struct stubs stubs = {0};
    SCOPED(rows) rows = db_query(wallet->db, sql, db_text(folded));
    while (rows_next(&rows))
        ARRAY_PUSH(stubs.items, stubs.count, stub_of_hex(rows_text(&rows, 0)));
    array_sort(stubs.items, stubs.count, sizeof *stubs.items, compare_stubs);
    return stubs;
}

static bool stubs_have(const struct stubs *stubs, stub wanted)
{
    return stubs->count > 0 &&
           bsearch(&wanted, stubs->items, stubs->count, sizeof wanted, compare_stubs);
}

/* All that a typed text may mean. `{0}` matches nothing. */
struct meanings {
    struct amount amount; /* of either sign, unless it is below 0 */
    int64_t seq;
    struct interval days;
    stub start;
    stub start_mask;
    struct stubs people;
    struct stubs notes;
    struct stubs refs;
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
    stub mask = 0;
    for (; *text && digits < STUB_DIGITS; text++) {
        if (*text == ' ')
            continue;
        size_t shift = (STUB_DIGITS - ++digits) * DIGIT_BITS;
        meanings->start |= (stub)hex_digit(*text) << shift;
        mask |= (stub)hex_digit('f') << shift;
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
    if (period_parse(&period, text, NULL) && calendar_load(&calendar, wallet, NULL))
        meanings->days = calendar_interval(&calendar, period);
}

static void read_meanings(struct meanings *meanings, struct wallet *wallet, const char *text)
{
    AUTO_FREE char *folded = text_folded(text);
    read_figures(meanings, wallet, text);
    read_start(meanings, folded);
    meanings->people = find_stubs(wallet,
                                  "SELECT account FROM contacts WHERE instr(folded, ?1) UNION ALL"
                                  " SELECT account FROM members WHERE instr(folded(name), ?1)",
                                  folded);
    meanings->notes =
        find_stubs(wallet, "SELECT hex(note) FROM memos WHERE instr(folded(text), ?1)", folded);
    meanings->refs = find_stubs(
        wallet, "SELECT ref FROM requests WHERE memo != '' AND instr(folded(memo), ?1)", folded);
}

static bool starts_as_typed(const struct meanings *meanings, stub value)
{
    return meanings->start_mask && value && (value & meanings->start_mask) == meanings->start;
}

static bool matches(const struct card *card, const struct meanings *meanings)
{
    int64_t amount = meanings->amount.minor;
    if (card->amount.minor == amount || (amount > 0 && card->amount.minor == -amount))
        return true;
    if (card->seq == meanings->seq ||
        (card->at >= meanings->days.from && card->at < meanings->days.until))
        return true;
    if (starts_as_typed(meanings, card->other) || starts_as_typed(meanings, card->note) ||
        starts_as_typed(meanings, card->ref))
        return true;
    return stubs_have(&meanings->people, card->other) || stubs_have(&meanings->notes, card->note) ||
           (card->amount.minor > 0 && stubs_have(&meanings->refs, card->ref));
}

static bool passes(const struct card *card, enum sieve sieve)
{
    switch (sieve) {
    case SIEVE_IN:
        return card->amount.minor > 0;
    case SIEVE_OUT:
        return card->amount.minor < 0;
    case SIEVE_ABROAD:
        return card->is_abroad;
    case SIEVE_UNSIGNED:
        return card->is_unsigned;
    default:
        return true;
    }
}

void catalog_search(const struct catalog *catalog, struct wallet *wallet, const char *typed,
                    enum sieve sieve, struct numbers *found)
{
    AUTO_FREE char *text = text_trimmed(typed);
    SCOPED(meanings) meanings = {0};
    if (*text)
        read_meanings(&meanings, wallet, text);
    for (size_t i = 0; i < catalog->count; i++) {
        const struct card *card = &catalog->cards[i];
        if (passes(card, sieve) && (!*text || matches(card, &meanings)))
            ARRAY_PUSH(found->items, found->count, card->seq);
    }
}
