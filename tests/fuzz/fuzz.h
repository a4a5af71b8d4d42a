/* What every fuzz target is and uses. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* What must hold whatever the input. */
#define INSIST(condition) insist(condition, #condition)

static inline void insist(bool holds, const char *condition)
{
    if (!holds) {
        fprintf(stderr, "This doesn't hold: %s\n", condition);
        abort();
    }
}

/* The input up to its first NUL, for the caller to free. */
static inline char *fuzz_text(const uint8_t *data, size_t size)
{
    return xstrndup((const char *)data, size);
}
