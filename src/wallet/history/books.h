/* Where each entry belongs in the books. Takings, statements and journals all go by this. */
#pragma once

#include "wallet/history/history.h"

/* Account names are the same in every language, so that one year's journals add up. */
#define OWN_ACCOUNT "assets:circle"
#define OPENING_ACCOUNT "equity:opening"

enum heading {
    HEADING_SALES,     /* payments for this home's requests */
    HEADING_REFUNDS,   /* of those */
    HEADING_UNMATCHED, /* other payments to me, and their refunds */
    HEADING_PROJECTS,
    HEADING_SPENDING,
    HEADING_FEES,
    HEADING_UNSIGNED,
    HEADING_CAPITAL, /* neither income nor expense, such as an opening balance */
    HEADING_COUNT
};

const char *heading_phrase(enum heading heading);

struct allocation {
    enum heading heading;
    char account[2 * BOOK_CATEGORY_SIZE];
    int64_t refunded; /* the entry that it refunds, or 0 */
};

/* Knows the refunds of one interval. It reads the home alone, and failures are the database's. */
struct books {
    struct wallet *wallet;
    struct known_refund *refunds;
    size_t count;
};

MUST_USE struct books books_open(struct wallet *wallet, struct interval interval);
void books_clear(struct books *books);
struct allocation books_place(const struct books *books, const struct posting *posting);

/* What to call an entry: its own words, or else "Refund of #12", "Sale" or "Paid". */
struct phrase allocation_words(const struct allocation *allocation, const struct posting *posting);

/* What the entries under each heading added to the balance. Starts as `{0}`. */
struct totals {
    struct amount of[HEADING_COUNT];
};

void totals_add(struct totals *totals, enum heading heading, struct amount amount);
struct totals books_totals(struct wallet *wallet, struct interval interval);

/* Sales less their refunds; and that with all other income, as an income statement has it. */
struct amount totals_net(const struct totals *totals);
struct amount totals_revenue(const struct totals *totals);

/* Whether it can be part of an account's name: words of letters, digits and "-_:". */
bool category_is_valid(const char *text);

/* Each takes what was typed, of which an empty text removes the category. */
MUST_USE bool category_set(struct wallet *wallet, int64_t seq, const char *typed,
                           struct error *error);
MUST_USE bool category_set_for(struct wallet *wallet, const struct digest *circle,
                               const struct account *party, const char *typed, struct error *error);
