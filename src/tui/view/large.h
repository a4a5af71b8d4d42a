/* Letters that can be read from across a counter. */
#pragma once

#include "tui/view/lines.h"

/* Adds the text as large as the room allows. False if it is too long or too foreign. */
bool large_add(struct lines *lines, const struct span *span, size_t indent, size_t width,
               size_t height);
