/* An event while it is being written. */
#pragma once

#include "core/nostr/event.h"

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

/* Appends a tag of any length, as a copy. */
void draft_copy_tag(struct draft *draft, const struct tag *tag);

struct tags draft_tags(const struct draft *draft);

/* Returned by value, and lasts until the end of the statement. */
struct tag_text {
    char text[64];
};

/* A height or a time, as a tag holds it. */
struct tag_text tag_number(int64_t value);

/* "<scope>:<text>", by which relays find a circle's heights and days. */
struct tag_text tag_scoped(const struct digest *circle, const char *text);

/* What follows this circle's "<scope>:", or NULL. `value` may be NULL. */
const char *tag_unscoped(const struct digest *circle, const char *value);

/* The event with its id, and a signature of zeros for a signer to fill. */
MUST_USE struct event *draft_event(const struct draft *draft, const struct key *author);
