/* The newest blocks in memory, so that no feeder reads and parses what was only just signed. */
#pragma once

#include "node/sync/parcel.h"

/* Any thread may use it. */
struct recent_blocks;

MUST_USE struct recent_blocks *recent_blocks_new(void);
void recent_blocks_free(struct recent_blocks *recent);

/* Takes over a block that is committed, and forgets an old one. */
void recent_blocks_add(struct recent_blocks *recent, int64_t height, struct event *block);

/* Fills an empty parcel from above `after` up to `last`. False if the first of them isn't here. */
MUST_USE bool recent_blocks_load(struct recent_blocks *recent, struct parcel *parcel, int64_t after,
                                 int64_t last);
