/* A block with all that ties it to a circle's pin, as files carry it. Having one proves nothing. */
#pragma once

#include "core/ledger/block.h"
#include "core/nostr/event.h"

/* `{0}` is an empty one. */
struct lineage {
    struct pin pin;
    struct event_list offices; /* block 1, and then each roles block below `block` */
    struct event *block;
};

void lineage_clear(struct lineage *lineage);

/* Reads members of an object into an empty lineage, which is to be cleared either way. */
MUST_USE bool lineage_from_json(struct lineage *lineage, const cJSON *json);

/* Writes them into an object that is open. */
void json_put_lineage(struct buf *out, const struct lineage *lineage);

/*
 * The block, if it and each block that leads to it are valid, or NULL. Gives the office that
 * judged it, for the caller to free. It can't know of a roles block that was left out.
 */
MUST_USE struct block *lineage_verify(const struct lineage *lineage, struct office **office);
