/* The chain of the reader's own lines, which tells whether a history is whole. */
#pragma once

#include "reader/prove/reader.h"

/* Told now and then how many blocks have come, and the height that has been reached. */
struct lines_progress {
    void (*report)(void *context, size_t fetched, int64_t height);
    void *context;
};

/*
 * Stores the block of my line at `height` and of each line before it, back to the first or to a
 * block with `at` below `since` (0 for all). ERROR_INCOMPLETE names a missing height, after what
 * lies below it has been fetched too. `progress` may be NULL.
 */
MUST_USE bool lines_fetch(struct reader *reader, int64_t height, int64_t since,
                          const struct lines_progress *progress, struct patience patience,
                          struct error *error);
