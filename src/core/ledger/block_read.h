/* The rules of a block that need neither its office nor the chain. Only block.c calls this. */
#pragma once

#include "core/ledger/block.h"

/* The block, or NULL with ERROR_BROKEN and the rule that it breaks. */
MUST_USE struct block *block_read(const struct pin *pin, const struct event *event,
                                  const struct block_head *head, struct error *error);

/* The office that a would-be block 1 books, whatever else is wrong with it; or NULL as above. */
MUST_USE struct office *block_read_first_office(const struct pin *pin, const struct event *event,
                                                struct error *error);
