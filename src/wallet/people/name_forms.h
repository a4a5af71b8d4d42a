/* The forms in which names are kept, searched and compared. The caller frees each. */
#pragma once

#include "core/nostr/words.h"

/* Safe to show, trimmed, and with no run of spaces that could push a fingerprint out of sight. */
MUST_USE char *name_tidied(const char *name);

/* Equal for names that a hurried reader would take for each other. */
MUST_USE char *name_likeness(const char *name);

/* Each word after a space, so that a search for " ko" finds those that start so. */
MUST_USE char *name_words_joined(const struct words *words);
