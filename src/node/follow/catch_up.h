/* Never forking itself: before a node signs, it must hold all that its relays hold. */
#pragma once

#include "node/errands/desk.h"
#include "node/home/keyset.h"

/* The height of a block that the circle's witnesses signed and that isn't stored here, or 0. */
int64_t catch_up_foreign_height(struct db *db, const struct office *office,
                                const struct event *event);

/*
 * Notes on disk that the home has lacked a block. It may lack another that only one relay holds, so
 * nothing is signed until every relay has answered.
 */
bool catch_up_doubt(const struct node_home *home, struct error *error);

/* Among several witnesses the same note means that the home may have lost votes of its own. */
bool catch_up_is_in_doubt(const struct node_home *home);
void catch_up_end_doubt(const struct node_home *home);

/*
 * For a node that signs alone: asks the listed relays, and replays what they have beyond the tip.
 * `reached` have answered. It ends early if that brings other witnesses into office.
 */
MUST_USE bool catch_up_and_confirm(struct desk *desk, const struct keyset *keyset,
                                   relay_set *reached, struct error *error);

/*
 * Rebuilds the ledger in a locked home that has its keys, or goes on with one that is there. What
 * was replayed is kept even if it fails, and ERROR_INCOMPLETE names the missing height.
 */
MUST_USE bool catch_up_restore(const struct node_setup *setup, const struct link *link,
                               struct cancel *cancel, struct error *error);
