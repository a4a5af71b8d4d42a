/* Reading the command line into a call. Options may stand anywhere, up to a "--". */
#pragma once

#include "cli/command.h"

/* Sorts the words into options and arguments. It sets `json` even if it fails. */
MUST_USE bool arguments_split(struct call *call, int count, char **words, struct error *error);

/* Finds the command that the first arguments name, and takes those away. */
MUST_USE bool arguments_find_command(struct call *call, struct error *error);

/* Whether the command, or with none the screens, can take what is left. */
MUST_USE bool arguments_check(const struct call *call, struct error *error);
