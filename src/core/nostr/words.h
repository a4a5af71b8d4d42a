/* The words by which a member is found. */
#pragma once

#include "base/lang.h"

enum {
    WORDS_MAX = 9,
    WORD_SIZE = 256
};

/* `{0}` has none. */
struct words {
    char items[WORDS_MAX][WORD_SIZE];
    size_t count;
};

/* Adds the words of a name or of a search, as far as there is room. `text` may be NULL. */
void words_add(struct words *words, const char *text);
bool words_have(const struct words *words, const char *word);

/* Whether each word of `typed` is a whole one of `name`: "Ana" is in "Ana Kos", not in "Anatol". */
bool words_are_in(const char *typed, const char *name);
