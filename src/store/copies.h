/* Which relays the wallet itself has seen holding each stored block. */
#pragma once

#include "store/evidence.h"

/* The relay's row, which is made if need be. */
int64_t copies_relay_row(struct db *db, const struct url *relay);

/* False if the copy was on record already. */
bool copies_add(struct evidence *evidence, int64_t height, int64_t relay_row);

/* Those of the office's relays that were seen holding the block. */
relay_set copies_holders(struct evidence *evidence, const struct office *office, int64_t height);

/* Marks a valid block final, for good, if its copies suffice. */
void copies_settle(struct evidence *evidence, const struct office *office, int64_t height);
