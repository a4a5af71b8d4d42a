/* Turning to the circle's archive relays for blocks that the listed ones lack. */
#pragma once

#include "reader/prove/reader.h"

/*
 * Stores what they have of these heights, up to the stored tip: an archive has no say in what is
 * newest. One that fails is passed over, so false means a fork or a failure of the store.
 */
MUST_USE bool archive_fetch(struct reader *reader, const int64_t *heights, size_t count,
                            struct patience patience, struct error *error);
