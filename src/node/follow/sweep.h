/*
 * Getting all that a filter matches out of relays that give one page at a time. It pages back by
 * time, and splits a second that fills a page by the members who wrote and who are named.
 */
#pragma once

#include "core/ledger/office.h"
#include "net/client/net.h"
#include "store/db.h"

struct sweep;

/* Subscribes on each of the office's relays. All four must outlive it; `db` is the ledger. */
MUST_USE struct sweep *sweep_new(struct mailbox *mailbox, const struct office *office,
                                 const struct filter *filter, struct db *db);
void sweep_free(struct sweep *sweep);
DEFINE_OWNED(sweep)

/* Must see every message of the mailbox. True if it has asked for another page. */
bool sweep_follow(struct sweep *sweep, const struct message *message);
