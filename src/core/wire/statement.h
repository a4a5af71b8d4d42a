/* The statement that makes a fork public. It proves nothing, and only says where to look. */
#pragma once

#include "core/nostr/draft.h"

struct statement {
    int64_t heights[2];
    struct digest digests[2];
};

/* Judges the form, but neither the id nor the signature. */
MUST_USE bool statement_from_event(struct statement *statement, const struct event *event,
                                   const struct digest *circle);

MUST_USE struct event *statement_to_event(const struct statement *statement,
                                          const struct digest *circle, const struct key *author,
                                          int64_t now);
