/* What commands and screens both say, in the user's language and locale. All is safe to show. */
#pragma once

#include "core/wire/statement.h"
#include "formats/amount_typed.h"
#include "reader/prove/balance.h"

/* Returned by value, so `phrase_money(…).text` lasts until the end of the statement. */
struct phrase {
    char text[ERROR_MESSAGE_SIZE];
};

struct phrase phrase_format(const char *format, ...) PRINTF_LIKE(1, 2);
struct phrase phrase_of(const char *text);

struct number_style phrase_number_style(void);

struct phrase phrase_amount(struct amount amount, const struct currency *currency); /* -1,234.50 */
struct phrase phrase_change(struct amount amount, const struct currency *currency); /* +40.00 */
struct phrase phrase_money(struct amount amount, const struct currency *currency);  /* 12.50 EUR */

struct phrase phrase_date(int64_t at);                    /* 23 Dec 2026 */
struct phrase phrase_short_date(int64_t at, int64_t now); /* 23 Dec, in this year */
struct phrase phrase_day(int64_t at, int64_t now);  /* Today, Yesterday, 23 Dec, or the date */
struct phrase phrase_time(int64_t at);              /* 14:02 */
struct phrase phrase_when(int64_t at, int64_t now); /* the same, after its date unless today */
struct phrase phrase_ago(int64_t at, int64_t now);  /* 3 s ago */
struct phrase phrase_countdown(int64_t seconds);    /* 8:41 */

/* For how many more seconds phrase_ago() says the same. */
int64_t phrase_ago_lasts(int64_t at, int64_t now);

/* Four random digits, to be typed back before signing: a paste's sender can't know them. */
struct phrase phrase_challenge(void);

/* "4 witnesses", or "one witness · not yet decentralised". */
struct phrase phrase_witnesses(const struct office *office);

/* The warning about a circle with too few operators, or "" if it needs none. */
const char *phrase_bootstrap(const struct office *office);

/* "Payments and balances in a circle are public, for ever." */
const char *phrase_public(void);

/* What stays to be said of a fork once its alarm is dismissed. */
const char *phrase_dismissed(void);

/* "Proven at block 1284 · answered 4 of 4", or what stands in its place for any other status. */
struct phrase phrase_balance(const struct balance *balance);

/* "You can spend 462.50 (limit 500.00)". */
struct phrase phrase_spendable(const struct line *line, const struct currency *currency);

/* The other party: a name with a short fingerprint, a fingerprint, or a keyless account. */
struct phrase phrase_party(const struct account *account, const char *name);

/* The same for a column. It cuts the name and keeps the fingerprint, which a name could imitate. */
struct phrase phrase_party_within(const struct account *account, const char *name, size_t columns);

enum {
    PHRASES_MAX = 7
};

struct phrases {
    struct phrase lines[PHRASES_MAX];
    size_t count;
};

/* Drops the line if there are PHRASES_MAX already. */
void phrases_add(struct phrases *phrases, struct phrase line);

/* A fork's two blocks, and what follows from it. */
struct phrases phrase_fork(const struct statement *blocks);
