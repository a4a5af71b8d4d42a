/* One person: to pay, to save under a name, or to look up in the history. */
#pragma once

#include "core/ledger/link.h"

/* The link's receiver. */
void person_open(const struct link *link);

/* Searches the members, and opens the one that is chosen. */
void find_open(void);
