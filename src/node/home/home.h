/*
 * A node's home. Only keys/ can't be rebuilt from the relays:
 *
 *     keys/       the secret keys, and the operator's settings
 *     ledger.db   the blocks, what follows from them, and the operator's lists
 *     others.db   what was verified about other circles
 *     behind      is there while every relay must answer before anything is signed
 *     clock       when the node last ran by a clock that it believed
 *     lock        held by the one process that may sign
 *     bell        a socket on which commands reach that process
 */
#pragma once

#include "base/clock.h"
#include "store/db.h"

struct node_home {
    char *path;
    int lock; /* or -1 */
};

/* Makes no file. A NULL path is $KROG_NODE_HOME, or else krog-node in $XDG_DATA_HOME. */
MUST_USE struct node_home *node_home_new(const char *path, struct error *error);
void node_home_free(struct node_home *home);
DEFINE_OWNED(node_home)

/* The path of a file in it, for the caller to free. */
MUST_USE char *node_home_file(const struct node_home *home, const char *name);

/* Fails with ERROR_IN_USE if another process holds it for longer than that. */
MUST_USE bool node_home_lock(struct node_home *home, struct patience patience, struct error *error);
void node_home_unlock(struct node_home *home);

/* Each opens a connection for one thread, and makes the file if there is none. */
MUST_USE struct db *node_home_ledger(const struct node_home *home, struct error *error);
MUST_USE struct db *node_home_others(const struct node_home *home, struct error *error);

/* The ledger of a circle that was founded or restored here; else it says what to do. */
MUST_USE struct db *node_home_open(const struct node_home *home, struct error *error);
