/* What a node reads about a circle from that circle's own relays. */
#pragma once

#include "core/ledger/quote.h"
#include "node/errands/errand.h"
#include "node/home/setup.h"
#include "reader/prove/relays.h"

/* A store in memory, for evidence that isn't worth keeping. */
MUST_USE struct db *remote_scratch(struct error *error);

/* A reader that has followed the circle's office to the present. `db` outlives it. */
MUST_USE struct reader *remote_reader(const struct node_setup *setup, struct db *db,
                                      const struct link *link, struct patience patience,
                                      struct error *error);

/* The block at a height, once it is final. */
MUST_USE struct block *remote_final_block(struct reader *reader, int64_t height,
                                          struct patience patience, struct error *error);

/* Notes that a booking rests on this block of the reader's circle. */
void findings_rest_on(struct findings *findings, struct reader *reader, const struct block *block);

/*
 * Judges a note's two amounts by the receiving circle, whose reader this is. False if its relays
 * don't tell; otherwise `findings` has the quote, or the reason why they don't hold.
 */
MUST_USE bool remote_judge_price(struct reader *reader, const struct note *note,
                                 const struct currency *paid_in, struct patience patience,
                                 struct findings *findings, struct error *error);

/* Whether the event is a valid seal or head of the reader's circle. */
MUST_USE bool remote_seal(struct reader *reader, const struct event *event, struct seal *seal);
