/* An event while it is being written. */
#pragma once

#include "core/event.h"

/* Set `kind` and `created_at`, zero the rest, and add to it. */
struct draft {
    enum kind kind;
    int64_t created_at;
    struct tag *tags;
    size_t tag_count;
    struct buf content;
};

void draft_clear(struct draft *draft);

/* Appends a tag: its name and values, which are copied. */
void draft_tag(struct draft *draft, const char *name, ...) ENDS_WITH_NULL;

/* The event with its id, and a signature of zeros for a signer to fill. */
MUST_USE struct event *draft_event(const struct draft *draft, const struct key *author);
