/* Proving an account's line. */
#pragma once

#include "core/ledger/proof.h"
#include "reader/prove/reader.h"
#include "store/standings.h"

enum balance_status {
    BALANCE_UNKNOWN,
    BALANCE_STALE, /* the newest verified figure, which may not be the present one */
    BALANCE_PROVEN,
    BALANCE_NOT_MEMBER,
    BALANCE_BROKEN,
    BALANCE_FORK,
};

struct balance {
    enum balance_status status;
    bool has_line;
    struct line line;
    int64_t height; /* that it is proven against, or 0 */
    int64_t at;     /* of that block */
    enum balance_method method;
    int64_t checked_at; /* when enough relays last confirmed it, by this machine's clock; or 0 */
    size_t answered;
    size_t relays;
    bool alarm;       /* a fork is on record, dismissed or not */
    struct error why; /* unless it is proven or not_member */
};

/* The status as JSON spells it. */
const char *balance_status_name(enum balance_status status);

/* Proves any member's present line. It discovers the circle if need be. */
MUST_USE struct balance balance_prove(struct reader *reader, const struct key *key,
                                      struct patience patience);

/* Whether balance_recount() may yet find more answers than the last proven balance has. */
bool balance_is_counting(const struct reader *reader, const struct balance *balance);

/*
 * Adds the answers that have come since, and waits for none. False if they bring a fork or a change
 * of office, so that the balance must be proven again. A newer block is no such reason: in a busy
 * circle every late answer has one.
 */
MUST_USE bool balance_recount(struct reader *reader, struct balance *balance);

/* What the store alone knows: at best stale. */
MUST_USE struct balance balance_recall(struct reader *reader, const struct key *key);

/* The same two for any account. A keyless one that has never had a line is "not_member". */
MUST_USE struct balance balance_prove_account(struct reader *reader, struct account account,
                                              struct patience patience);
MUST_USE struct balance balance_recall_account(struct reader *reader, struct account account);

/* The node's proof against a stored block, checked, for carrying elsewhere. */
MUST_USE bool balance_fetch_proof(struct reader *reader, const struct key *key, int64_t height,
                                  struct patience patience, struct proof *proof,
                                  struct error *error);
