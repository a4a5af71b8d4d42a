/* --help, written from the table of commands. */
#pragma once

#include "cli/io/command.h"

/*
 * Describes the commands that start with the word, or everything if none does or it is NULL. The
 * JSON always lists all, for completions and manuals to be compared with.
 */
void help_show(struct call *call, const char *word);
