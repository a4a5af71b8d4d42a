/* Lower-case hexadecimal. Not constant-time, so never for secrets. */
#pragma once

#include "base/lang.h"

/* Writes 2 * length characters and a NUL. */
void hex_encode(char *text, const void *bytes, size_t length);

/* True if `text`, which may be NULL, is exactly 2 * length lower-case digits. */
MUST_USE bool hex_decode(void *bytes, size_t length, const char *text);

/* The value of a digit of either case, or -1. */
int hex_digit(char c);
