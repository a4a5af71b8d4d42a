/* --help, written from the table of commands. */
#pragma once

#include "cli/command.h"

/* "pay TO [AMOUNT]". */
MUST_USE char *help_usage(const struct command *command);

/* Whether the command's name starts with this word. */
bool help_is_about(const struct command *command, const char *word);

/*
 * Describes the commands that start with the word, or everything if none does or it is NULL. The
 * JSON always lists all, for completions and manuals to be compared with.
 */
void help_show(struct call *call, const char *word);
