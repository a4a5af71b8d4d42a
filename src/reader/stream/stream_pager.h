/* Keeps pages of blocks on their way from every listed relay, and gives them judged, in order. */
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
