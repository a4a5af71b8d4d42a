/* Finding a call's command, and checking what it is given. */
#pragma once

#include "cli/io/command.h"

/* Finds the command that the first arguments name, and takes those away. */
MUST_USE bool arguments_find_command(struct call *call, struct error *error);

/* Whether the command, or with none the screens, can take what is left. */
MUST_USE bool arguments_check(const struct call *call, struct error *error);
