/* Text files in the encodings that spreadsheets and editors save. */
#pragma once

#include "base/lang.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/*
 * The text in UTF-8 without a byte order mark, from UTF-8, UTF-16 or Windows-1250 or 1252; NULL if
 * it is no text. The last two don't say which they are, so the letters around each accent decide.
 */
MUST_USE char *encoding_to_utf8(const char *bytes, size_t length);
