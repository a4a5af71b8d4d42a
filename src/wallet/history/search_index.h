/* The history in a few bytes an entry, so that searching it keeps up with typing. */
#pragma once

#include "wallet/history/history.h"

enum entry_filter {
    ENTRIES_ALL,
    ENTRIES_IN,
    ENTRIES_OUT,
    ENTRIES_ABROAD,
    ENTRIES_UNSIGNED,
    ENTRY_FILTER_COUNT
};

const char *entry_filter_phrase(enum entry_filter filter);

/* Starts as `{0}`. It may be handed to another thread. */
struct search_index {
    struct indexed_entry *entries; /* newest first */
    size_t count;
    size_t unsigned_count;
};

void search_index_clear(struct search_index *index);

/* Replaces what it holds with the newest `limit` entries. Failures are the database's. */
void search_index_load(struct search_index *index, struct wallet *wallet, size_t limit);

/*
 * Fills an empty list with the numbers of the matches, newest first. `typed` is part of a name or
 * a memo, an amount, a period, #number, or the start of a key, a note or a ref; or empty for all.
 */
void search_index_find(const struct search_index *index, struct wallet *wallet, const char *typed,
                       enum entry_filter filter, struct numbers *found);
