/*
 * A circle's valid blocks in order, from a height up to the tip: fetched from the listed relays in
 * turn and verified on all cores, every note included. Memory is bounded, and the blocks aren't
 * stored. What needs the whole chain, beyond `prev`, is left to the caller's chain_apply().
 */
#pragma once

#include "reader/prove/reader.h"

struct stream;

/* Follows the office and finds the tip, where the stream will end. `from` may be past it. */
MUST_USE struct stream *stream_new(struct reader *reader, int64_t from, struct patience patience,
                                   struct error *error);
void stream_free(struct stream *stream);
DEFINE_OWNED(stream)

int64_t stream_tip(const struct stream *stream);

/* The height that comes next. The stream is at its end when this is past the tip. */
int64_t stream_height(const struct stream *stream);

struct streamed {
    struct block *block; /* the caller may TAKE() it */
    relay_set holders;   /* which relays of reader_office() sent it, or listed its id */
    relay_set answered;  /* which of them said what they have at this height */
};

void streamed_clear(struct streamed *streamed);

/*
 * Gives the block at stream_height(). Otherwise it stays at that height, and the error names it:
 * ERROR_BROKEN, ERROR_FORK (which is then in the store), ERROR_INCOMPLETE if no relay has it,
 * ERROR_TOO_FEW_ANSWERS, ERROR_TIMEOUT or ERROR_CANCELLED.
 */
MUST_USE bool stream_next(struct stream *stream, struct patience patience,
                          struct streamed *streamed, struct error *error);
