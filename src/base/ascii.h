/* Text for terminals whose locale isn't UTF-8. */
#pragma once

#include "base/lang.h"

bool locale_is_unicode(void);

/* A copy in which each character is replaced by its nearest likeness. Controls stay as they are. */
MUST_USE char *text_as_ascii(const char *text);
