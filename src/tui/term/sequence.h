/*
 * The bytes that terminals send for keys: xterm's and its heirs', rxvt's and the Linux console's.
 */
#pragma once

#include "tui/term/press.h"

enum {
    SEQUENCE_PASTE_START = PRESS_PASTE + 1,
    SEQUENCE_PASTE_END
};

struct sequence {
    int32_t code;  /* of a press, or one of the above; PRESS_NONE if it is unknown */
    size_t length; /* at least 1 */
    bool is_cut;   /* more bytes would change it */
};

/* Decodes the first sequence of at least one byte. */
struct sequence sequence_decode(const char *bytes, size_t length);
