/* Fetching blocks into the store, where reader_block() finds them. */
#pragma once

#include "reader/prove/reader.h"

/* Follows the office and finds the present tip, whose height it gives. */
MUST_USE bool blocks_find_tip(struct reader *reader, struct patience patience, int64_t *height,
                              struct error *error);

/* Fetches those of these heights that aren't stored. ERROR_INCOMPLETE names one that is missing. */
MUST_USE bool blocks_fetch(struct reader *reader, const int64_t *heights, size_t count,
                           struct patience patience, struct error *error);

/*
 * Reads a height back, and asks again until it is final (true). Otherwise ERROR_NOT_FINAL if the
 * block is stored, and ERROR_INCOMPLETE as soon as enough relays have twice said that there is
 * none.
 */
MUST_USE bool blocks_await_final(struct reader *reader, int64_t height, struct patience patience,
                                 struct error *error);

/*
 * Asks once for the blocks that embed a note, and for changes of the office. What it finds is in
 * evidence_bookings(). True if enough relays answered, which proves no absence.
 */
MUST_USE bool blocks_find_note(struct reader *reader, const struct digest *note,
                               struct patience patience, struct error *error);
