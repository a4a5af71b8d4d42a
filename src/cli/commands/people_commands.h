/* What `name` and `send` both show. */
#pragma once

#include "cli/io/command.h"

/* Makes the home's own verified name the call's output. */
void show_name(struct call *call);
