/*
 * One thread's handle on a home: a folder with one key, one circle and what has been verified.
 * Each thread opens its own. Any number of them, also in other processes, may share the folder.
 */
#pragma once

#include "reader/balance.h"

/* Its fields are for reading. */
struct wallet {
    char *folder;
    struct db *db;
    struct net *net; /* or NULL: it is offline */

    bool has_key;
    bool can_sign;
    struct key key;

    bool has_circle;
    struct link link;
    bool allow_local;

    struct reader **readers;
    size_t reader_count;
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

/* The reader of the home's circle, which the wallet owns. Fails with ERROR_NO_CIRCLE. */
MUST_USE struct reader *wallet_reader(struct wallet *wallet, struct error *error);

/* The same for any circle. */
MUST_USE struct reader *wallet_reader_for(struct wallet *wallet, const struct link *link,
                                          struct error *error);

/* The newest known office of the home's circle, or NULL. It lasts as long as its reader. */
const struct office *wallet_office(struct wallet *wallet);

/* Proves the home's own balance. Offline, it recalls it. */
MUST_USE struct balance wallet_balance(struct wallet *wallet, struct patience patience);

/* How a command that shows this balance ends. */
enum outcome balance_outcome(const struct balance *balance);

/* Small facts about the home, by name. A text is NULL if it isn't set; failures are the db's. */
MUST_USE char *wallet_setting(struct wallet *wallet, const char *name);
void wallet_set_setting(struct wallet *wallet, const char *name, const char *value);
