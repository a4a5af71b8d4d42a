/*
 * Keeps pages of blocks on their way, and gives them judged, in order. One relay, drawn at random,
 * sends a page, and the others list their ids for it by NIP-77. A relay that can't list, or whose
 * list differs in any way, is asked for the blocks too, so no rival and no gap goes unseen.
 */
#pragma once

#include "reader/prove/reader.h"
#include "reader/stream/stream_page.h"

struct pager;

MUST_USE struct pager *pager_new(struct reader *reader, int64_t from, int64_t to,
                                 struct error *error);
void pager_free(struct pager *pager);

/* Gives the next page, for the caller to clear, once enough relays have answered for it. */
MUST_USE bool pager_next(struct pager *pager, struct patience patience, struct stream_page *page,
                         struct error *error);
