/* What terminfo says of the terminal. Its header stays here, since its macros take common words. */
#pragma once

#include "base/lang.h"

/* Whether TERM names a terminal that can move its cursor. */
bool capability_has_screens(void);

/* "" if the terminal lacks it. ncurses must have been started. */
const char *capability_text(const char *name);
