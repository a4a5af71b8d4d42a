/* Accounts, and the line that is an account's state after a block. */
#pragma once

#include "base/json.h"
#include "core/ledger/amount.h"
#include "core/nostr/values.h"

enum {
    ACCOUNT_SIZE = 80
};

/* A member's key in hex, or a keyless name such as "world". */
struct account {
    char name[ACCOUNT_SIZE];
};

#define ACCOUNT_ORIGIN ((struct account){"origin"})
#define ACCOUNT_RESERVE ((struct account){"reserve"})
#define ACCOUNT_WORLD ((struct account){"world"})

MUST_USE bool account_parse(struct account *account, const char *text);
struct account account_of_key(const struct key *key);
struct account account_of_project(const struct digest *project);
bool account_equal(const struct account *a, const struct account *b);

/* False for a keyless account. */
MUST_USE bool account_key(const struct account *account, struct key *key);
bool account_has_key(const struct account *account);

struct line {
    struct account account;
    struct amount balance;
    struct amount limit; /* 0 for a keyless account */
    struct amount was;
    int64_t height;
    int64_t prev; /* the height of the line before, or 0 */
    bool left;
    struct digest value; /* the hash of its canonical JSON, unknown keys included */
};

MUST_USE bool line_from_json(struct line *line, const cJSON *json);

/* The same, and faster, for a value that canonical_parse() gave. */
MUST_USE bool line_from_canonical(struct line *line, const cJSON *json);

/* Sets `value` in a line that was made or changed here, and so has no unknown keys. */
void line_set_value(struct line *line);

/* Writes the known keys only: to keep a line provable, keep its `value` or its own JSON. */
void json_put_line(struct buf *out, const char *key, const struct line *line);

/* What the member may still pay, at most AMOUNT_MAX; 0 if they are past their limit. */
struct amount line_spendable(const struct line *line);

/* For qsort(): the order of lines in a block, which is by account. */
int line_compare(const void *a, const void *b);
