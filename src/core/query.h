/* The filters that a reader sends. Each returns a new one, for the caller to clear. */
#pragma once

#include "core/filter.h"

/* The blocks at these heights, at most FILTER_VALUES_MAX. The caller adds the authors. */
MUST_USE struct filter query_heights(const struct digest *circle, const int64_t *heights,
                                     size_t count, size_t limit);

/* More blocks, again without authors: the newest, of an account, with a roles entry, of a note. */
MUST_USE struct filter query_tip(const struct digest *circle, size_t limit);
MUST_USE struct filter query_account(const struct key *key, size_t limit);
MUST_USE struct filter query_roles(const struct digest *circle, size_t limit);
MUST_USE struct filter query_booking(const struct digest *note, size_t limit);

MUST_USE struct filter query_event(const struct digest *id);
MUST_USE struct filter query_statements(const struct digest *circle, size_t limit);
