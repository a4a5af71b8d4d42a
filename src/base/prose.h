/* Other people's text of several lines. */
#pragma once

#include "base/lang.h"

/* A copy whose lines are safe to show, trimmed, and with no two empty ones in a row. */
MUST_USE char *prose_safe(const char *text);

/* A copy of the line at *cursor, which moves past it; NULL at the end. */
MUST_USE char *prose_next_line(const char **cursor);
