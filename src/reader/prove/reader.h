/*
 * A reader proves things about one circle from its relays, and keeps the evidence in the store.
 * Its flows are here and in the other headers of this folder.
 *
 * Any flow fails with ERROR_FORK while an alarm stands, and with ERROR_OFFLINE if it needs a net
 * that it wasn't given.
 */
#pragma once

#include "reader/ask/circle.h"

/* Finds block 1 unless it is stored, and follows the office to the present. */
MUST_USE bool reader_discover(struct reader *reader, struct patience patience, struct error *error);

/* Judges and stores an event that came some other way, such as in a file. It counts as no copy. */
MUST_USE bool reader_take(struct reader *reader, const struct event *event,
                          enum block_verdict *verdict, struct error *error);
