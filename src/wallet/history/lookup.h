/* Finding the payment or the entry that the user names. */
#pragma once

#include "wallet/history/history.h"

/*
 * Reads a NOTE argument: a note's id, or the number of an entry that has one. If the home doesn't
 * know it and has a net, the history is fetched first.
 */
MUST_USE bool lookup_note(struct wallet *wallet, const char *typed, struct patience patience,
                          struct digest *note, struct error *error);

/* The same for an entry, which may have no note when it is named by its number. */
MUST_USE bool lookup_entry(struct wallet *wallet, const char *typed, struct patience patience,
                           int64_t *seq, struct error *error);

/* The entry in which this circle books the note's payment to or by the home's key. */
MUST_USE bool lookup_posting(struct wallet *wallet, const struct digest *note,
                             struct posting *posting);
