/* Hearing of new blocks. A live event only ever means "catch up". */
#pragma once

#include "reader/prove/reader.h"

struct listener;

/* Listens for the reader's own key and for roles blocks. It shares the reader's thread. */
MUST_USE struct listener *listener_new(struct reader *reader);
void listener_free(struct listener *listener);
DEFINE_OWNED(listener)

/*
 * Keeps two subscriptions up, and returns true when the balance should be read again: a block
 * came, a subscription started or ended, or a minute has passed. False when the patience is over.
 */
MUST_USE bool listener_wait(struct listener *listener, struct patience patience);

/* The relays of reader_office() on which it is live. */
relay_set listener_live(const struct listener *listener);
