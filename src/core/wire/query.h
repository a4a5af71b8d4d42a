/* The filters that a reader sends. Each returns a new one, for the caller to clear. */
#pragma once

#include "core/ledger/day.h"
#include "core/nostr/filter.h"

enum {
    QUERY_VALUES_MAX = 200 /* heights or keys that are asked for at once */
};

/* The blocks at these heights, at most QUERY_VALUES_MAX. The caller adds the authors. */
MUST_USE struct filter query_heights(const struct digest *circle, const int64_t *heights,
                                     size_t count, size_t limit);

/* More blocks, again without authors: the newest, of an account, with a roles entry, of a note. */
MUST_USE struct filter query_tip(const struct digest *circle, size_t limit);
MUST_USE struct filter query_account(const struct key *key, size_t limit);
MUST_USE struct filter query_roles(const struct digest *circle, size_t limit);
MUST_USE struct filter query_booking(const struct digest *note, size_t limit);

/* The blocks in which `origin` has a line, but for block 1. */
MUST_USE struct filter query_heart(const struct digest *circle, size_t limit);

MUST_USE struct filter query_event(const struct digest *id);
MUST_USE struct filter query_statements(const struct digest *circle, size_t limit);

/* Homes: those of a circle, and those of any circle with a word. Some relays heed one tag only. */
MUST_USE struct filter query_homes_in(const struct digest *circle);
MUST_USE struct filter query_homes_named(const char *word);

/* The homes and the profiles of these keys, at most QUERY_VALUES_MAX. */
MUST_USE struct filter query_homes(const struct key *keys, size_t count);
MUST_USE struct filter query_profiles(const struct key *keys, size_t count);

/* The caller adds the authors to these: the newest seals, and the seals of some days. */
MUST_USE struct filter query_newest_seals(const struct digest *circle, size_t limit);
MUST_USE struct filter query_seals(const struct digest *circle, struct day first, size_t count,
                                   size_t limit);

/* So too to these: `count` chunks of a day's snapshot from `first` on, the heads, the records. */
MUST_USE struct filter query_chunks(const struct digest *circle, struct day day, size_t first,
                                    size_t count, size_t limit);
MUST_USE struct filter query_heads(const struct digest *circle, size_t limit);
MUST_USE struct filter query_records(const struct digest *circle, size_t limit);

MUST_USE struct filter query_directory(const struct key *root);

/* The notes from this circle, or into it, that were written at `since` or later. */
MUST_USE struct filter query_notes(const struct digest *circle, int64_t since, size_t limit);
