/* Text files in the encodings that spreadsheets and editors save. */
#pragma once

#include "base/error.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* As iconv names it. */
struct encoding {
    char name[32];
};

/* Takes a name that the user typed. */
MUST_USE bool encoding_parse(struct encoding *encoding, const char *name, struct error *error);

/* UTF-8 if the bytes are that, or else uchardet's guess. The name is empty if it has none. */
struct encoding encoding_detect(const char *bytes, size_t length);

/* ASCII counts. In any other encoding, the same bytes could be other letters. */
bool encoding_is_unicode(const struct encoding *encoding);

/* The text in UTF-8 without a byte order mark. NULL if a character is invalid or NUL. */
MUST_USE char *encoding_convert(const char *bytes, size_t length, const struct encoding *from);

/* The same from the encoding that is detected. */
MUST_USE char *encoding_to_utf8(const char *bytes, size_t length);
