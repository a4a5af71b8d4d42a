/* The write policy as a plugin of strfry, which asks about one event a line. */
#pragma once

#include "relay/gate.h"

enum {
    PLUGIN_LINE_MAX = 4 << 20
};

/* Appends the answer to a line, without its end. It takes any bytes, and refuses what it can't
 * read. */
void plugin_answer(struct gate *gate, struct db *db, const char *line, size_t length, int64_t now,
                   struct buf *out);
