#include "wallet/history/books.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "keys/signer.h"
#include "wallet/history/refund.h"

#include <stdio.h>
#include <utf8proc.h>

static const struct {
    const char *phrase;
    const char *account;
} headings[HEADING_COUNT] = {
    [HEADING_SALES] = {N_("Sales"), "income:circle:sales"},
    [HEADING_REFUNDS] = {N_("Refunds"), "income:circle:sales"},
    [HEADING_UNMATCHED] = {N_("Unmatched"), "income:circle"},
    [HEADING_PROJECTS] = {N_("From projects"), "income:circle:projects"},
    [HEADING_SPENDING] = {N_("Spending"), "expenses:circle"},
    [HEADING_FEES] = {N_("Fees"), "expenses:circle:fees"},
    [HEADING_UNSIGNED] = {N_("Taken without your signature"), "expenses:circle:unsigned"},
    [HEADING_CAPITAL] = {N_("Neither income nor expense"), "equity:circle"},
};

const char *heading_phrase(enum heading heading)
{
    return _(headings[heading].phrase);
}

struct known_refund {
    struct digest note; /* first, to sort by */
    int64_t refunded;
};

static int compare_notes(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct digest));
}

/* A refund's salt follows from the payment, but not the reverse: so each candidate is tried. */
struct books books_open(struct wallet *wallet, struct interval interval)
{
    struct books books = {.wallet = wallet};
    SCOPED(rows) rows = db_query(
        wallet->db,
        "WITH payees AS MATERIALIZED (SELECT other FROM entries INDEXED BY entries_by_time"
        " WHERE circle = ?1 AND key = ?2 AND at >= ?3 AND at < ?4"
        " AND (amount < 0 OR type = 'xundo'))"
        " SELECT e.seq, e.note FROM (SELECT 1 FROM payees LIMIT 1) CROSS JOIN entries e"
        " WHERE e.circle = ?1 AND e.key = ?2 AND e.at < ?4 AND e.other IN payees AND " IS_ARRIVAL,
        own_circle_row(wallet), db_key(&wallet->key), db_int(interval.from),
        db_int(interval.until));
    while (rows_next(&rows)) {
        struct digest note = rows_digest(&rows, 1);
        struct known_refund refund = {.refunded = rows_int(&rows, 0)};
        for (size_t turn = 1; refund_booking(wallet, &note, turn, &refund.note) > 0; turn++)
            ARRAY_PUSH(books.refunds, books.count, refund);
    }
    array_sort(books.refunds, books.count, sizeof *books.refunds, compare_notes);
    return books;
}

void books_clear(struct books *books)
{
    free(books->refunds);
    *books = (struct books){0};
}

static enum heading heading_of(const struct posting *posting)
{
    const char *type = posting->type;
    if (posting->is_unsigned)
        return HEADING_UNSIGNED;
    if (refund_is_possible(posting))
        return *posting->sale.text ? HEADING_SALES : HEADING_UNMATCHED;
    if (posting->has_note)
        return HEADING_SPENDING;
    if (text_equal(type, "fee") && posting->amount.minor < 0)
        return HEADING_FEES;
    if (text_starts_with(type, "project_"))
        return HEADING_PROJECTS;
    static const char *const moves[] = {"opening", "resign",  "rekey",
                                        "close",   "forward", "clearing"};
    for (size_t i = 0; i < ARRAY_LEN(moves); i++)
        if (text_equal(type, moves[i]))
            return HEADING_CAPITAL;
    return posting->amount.minor > 0 ? HEADING_UNMATCHED : HEADING_SPENDING;
}

/* Under the home's own account it would spoil the balance that each posting asserts. */
static bool is_whole_account(const char *category)
{
    return text_starts_with(category, "equity:") || text_starts_with(category, "liabilities:") ||
           (text_starts_with(category, "assets:") && !text_starts_with(category, OWN_ACCOUNT));
}

static struct allocation place(const struct posting *posting)
{
    struct allocation allocation = {.heading = heading_of(posting)};
    const char *category = posting->category;
    const char *account =
        text_equal(posting->type, "opening") && allocation.heading == HEADING_CAPITAL
            ? OPENING_ACCOUNT
            : headings[allocation.heading].account;
    if (is_whole_account(category)) {
        allocation.heading = HEADING_CAPITAL;
        text_copy(allocation.account, sizeof allocation.account, category);
    } else {
        snprintf(allocation.account, sizeof allocation.account, "%s%s%s", account,
                 *category ? ":" : "", category);
    }
    return allocation;
}

struct allocation books_place(const struct books *books, const struct posting *posting)
{
    const struct known_refund *refund =
        posting->has_note && books->count > 0
            ? bsearch(&posting->note, books->refunds, books->count, sizeof *refund, compare_notes)
            : NULL;
    struct posting original;
    if (!refund || !history_posting(books->wallet, refund->refunded, &original))
        return place(posting);
    struct allocation allocation = place(&original);
    allocation.refunded = original.seq;
    if (allocation.heading == HEADING_SALES)
        allocation.heading = HEADING_REFUNDS;
    return allocation;
}

struct phrase allocation_words(const struct allocation *allocation, const struct posting *posting)
{
    if (*posting->memo || *posting->message)
        return posting_words(posting);
    if (allocation->refunded > 0 && posting->amount.minor < 0)
        return phrase_format(_("Refund of #%lld"), (long long)allocation->refunded);
    return phrase_of(allocation->heading == HEADING_SALES ? _("Sale") : phrase_posting(posting));
}

void totals_add(struct totals *totals, enum heading heading, struct amount amount)
{
    int64_t sum = totals->of[heading].minor + amount.minor;
    totals->of[heading].minor = max_int64(min_int64(sum, AMOUNT_MAX), -AMOUNT_MAX);
}

struct totals books_totals(struct wallet *wallet, struct interval interval)
{
    struct totals totals = {0};
    SCOPED(books) books = books_open(wallet, interval);
    SCOPED(rows) rows = history_rows(wallet, interval);
    while (rows_next(&rows)) {
        struct posting posting = posting_from_row(wallet, &rows);
        totals_add(&totals, books_place(&books, &posting).heading, posting.amount);
    }
    return totals;
}

struct amount totals_net(const struct totals *totals)
{
    return (struct amount){totals->of[HEADING_SALES].minor + totals->of[HEADING_REFUNDS].minor};
}

struct amount totals_revenue(const struct totals *totals)
{
    return (struct amount){min_int64(totals_net(totals).minor +
                                         totals->of[HEADING_UNMATCHED].minor +
                                         totals->of[HEADING_PROJECTS].minor,
                                     AMOUNT_MAX)};
}

bool category_is_valid(const char *text)
{
    AUTO_FREE char *safe = text_safe(text);
    if (strlen(text) >= BOOK_CATEGORY_SIZE || !text_equal(safe, text))
        return false;
    bool is_in_word = false;
    for (int32_t c; (c = text_next(&text));) {
        utf8proc_category_t kind = utf8proc_category(c);
        bool is_break = c == ' ' || c == ':';
        bool is_letter = kind >= UTF8PROC_CATEGORY_LU && kind <= UTF8PROC_CATEGORY_ND;
        if (is_break ? !is_in_word : !is_letter && c != '-' && c != '_')
            return false;
        is_in_word = !is_break;
    }
    return is_in_word;
}

static char *category_from_typed(struct wallet *wallet, const char *typed, struct error *error)
{
    AUTO_FREE char *text = text_trimmed(typed);
    if (!*text || category_is_valid(text))
        return text_keeps_secrets(text, &wallet->key, error) ? TAKE(text) : NULL;
    error_setf(error, ERROR_BAD_NAME,
               _("A category has up to %d bytes of letters, digits and dashes, like rent or "
                 "supplies:flour."),
               BOOK_CATEGORY_SIZE - 1);
    return NULL;
}

bool category_set(struct wallet *wallet, int64_t seq, const char *typed, struct error *error)
{
    AUTO_FREE char *category = category_from_typed(wallet, typed, error);
    if (category && *category)
        db_run(wallet->db, "REPLACE INTO categories VALUES (?1, ?2)", db_int(seq),
               db_text(category));
    else if (category)
        db_run(wallet->db, "DELETE FROM categories WHERE seq = ?1", db_int(seq));
    return category && db_check(wallet->db, error);
}

bool category_set_for(struct wallet *wallet, const struct digest *circle,
                      const struct account *party, const char *typed, struct error *error)
{
    AUTO_FREE char *category = category_from_typed(wallet, typed, error);
    if (category && *category)
        db_run(wallet->db, "REPLACE INTO party_categories VALUES (?1, ?2, ?3)", db_digest(circle),
               db_text(party->name), db_text(category));
    else if (category)
        db_run(wallet->db, "DELETE FROM party_categories WHERE circle = ?1 AND account = ?2",
               db_digest(circle), db_text(party->name));
    return category && db_check(wallet->db, error);
}
