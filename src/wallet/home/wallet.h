/*
 * One thread's handle on a home: a folder with one key, one circle and what has been verified.
 * Each thread opens its own. Any number of them, also in other processes, may share the folder.
 */
#pragma once

#include "reader/prove/balance.h"

/*
 * How long one step of a longer flow may take before it is tried anew: well over a relay's stall.
 */
enum {
    STEP_MS = 10000,
    PROOF_STEP_MS = 20000, /* a balance may take several round trips */
};

/* Its fields are for reading. */
struct wallet {
    char *folder;
    struct db *db;
    struct net *net;                   /* or NULL: it is offline */
    const struct directory *directory; /* or NULL; the opener may set it before the first use */

    bool has_key;
    bool can_sign;
    struct key key;

    bool has_circle;
    struct link link;
    bool allow_local;
    bool is_public; /* may be set while it phrases for others, who mustn't see contacts' names */

    struct reader *own_reader;
    struct other_reader *other_readers;
    size_t other_count;
};

enum home_access {
    HOME_OPEN,   /* a home that isn't there reads as an empty one, and nothing is written */
    HOME_CREATE, /* needed for setting a key or adding a circle */
};

/* `net` may be NULL, and otherwise outlives the wallet. Opens no socket. */
MUST_USE struct wallet *wallet_open(const char *folder, enum home_access access, struct net *net,
                                    struct error *error);
void wallet_free(struct wallet *wallet);
DEFINE_OWNED(wallet)

/* Takes up a key or a circle that was set since. Readers and offices given out before are gone. */
MUST_USE bool wallet_reload(struct wallet *wallet, struct error *error);

/* Fails with ERROR_NO_CIRCLE or ERROR_NO_KEY unless the home has both. */
MUST_USE bool wallet_is_ready(const struct wallet *wallet, struct error *error);

/* How this home reads a circle, for a reader of the caller's own. */
struct reader_setup wallet_reader_setup(const struct wallet *wallet, const struct link *link);

/* The reader of the home's circle, which the wallet owns. Fails with ERROR_NO_CIRCLE. */
MUST_USE struct reader *wallet_reader(struct wallet *wallet, struct error *error);

/* The same for any circle. */
MUST_USE struct reader *wallet_reader_for(struct wallet *wallet, const struct link *link,
                                          struct error *error);

/* The newest known office of the home's circle, or NULL. It lasts as long as its reader. */
const struct office *wallet_office(struct wallet *wallet);

/* Its currency, which is empty until block 1 is verified. */
struct currency wallet_currency(struct wallet *wallet);

/* Proves the home's own balance. Offline, it recalls it. */
MUST_USE struct balance wallet_balance(struct wallet *wallet, struct patience patience);

/* The same, unless an earlier step of the same flow has just proven `known`. */
MUST_USE struct balance wallet_balance_again(struct wallet *wallet, const struct balance *known,
                                             struct patience patience);

/* How a command that shows this balance ends. */
enum outcome balance_outcome(const struct balance *balance);

/* Whether the balance says what holds now: that it is proven, or that the key is no member. */
bool balance_is_present(const struct balance *balance);

/* Whether it has the line of a member who hasn't left. */
bool balance_is_members(const struct balance *balance);

/* A circle's newest known office, which is discovered only if none is. */
MUST_USE const struct office *circle_office(struct reader *reader, struct patience patience,
                                            struct error *error);

/* The time of a circle's newest stored block, or 0. The circle's own clock has passed it. */
int64_t circle_time(struct reader *reader);

/* Small facts about the home, by name. A text is NULL if it isn't set; failures are the db's. */
MUST_USE char *wallet_setting(struct wallet *wallet, const char *name);
void wallet_set_setting(struct wallet *wallet, const char *name, const char *value);

/* The row of the home's circle in the store, for queries; 0 if it has none yet. */
struct db_value own_circle_row(struct wallet *wallet);

/* The number of the newest stored entry, or 0. */
int64_t wallet_newest_entry(struct wallet *wallet);

/* Where the home in this folder keeps its key. */
MUST_USE char *wallet_key_path(const char *folder);
