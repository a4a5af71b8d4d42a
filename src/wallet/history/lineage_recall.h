/* Copying a stored block, and the blocks that name its witnesses, out of the store. */
#pragma once

#include "core/wire/lineage.h"
#include "reader/prove/reader.h"

/* Fills an empty lineage, which is to be cleared either way. */
MUST_USE bool lineage_recall(struct lineage *lineage, struct reader *reader, int64_t height,
                             struct error *error);
