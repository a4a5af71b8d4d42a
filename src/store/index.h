/* The tables that are derived from stored blocks, so that one member's part is quick to query. */
#pragma once

#include "store/evidence.h"

/* Adds what a stored block says of the circle's indexed key. It can be repeated. */
void index_block(struct evidence *evidence, const struct block *block);

/* False while no key is indexed. */
MUST_USE bool index_key(struct evidence *evidence, struct key *me);
