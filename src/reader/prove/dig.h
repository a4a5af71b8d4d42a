/* Getting at blocks that a crowd of other events has pushed out of a relay's answer. */
#pragma once

#include "reader/ask/question.h"

/* Whether too few of the answers to this filter were short enough to be whole. */
bool dig_is_needed(const struct question *question, size_t filter, size_t needed);

/*
 * Asks again author by author, paging by time, and takes the blocks in. ERROR_INCOMPLETE if a
 * second holds more than a page, after all the rest has been taken.
 */
MUST_USE bool dig(const struct question *question, size_t filter, size_t needed,
                  struct patience patience, struct error *error);
