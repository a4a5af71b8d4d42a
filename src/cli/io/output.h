/* Text for people and JSON for scripts. A command gives both, and the call shows one. */
#pragma once

#include "base/console.h"
#include "cli/io/command.h"
#include "wallet/text/phrase.h"

/* A line on standard output, unless it is --json. Others' text must be safe already. */
void say(const struct call *call, const char *format, ...) PRINTF_LIKE(2, 3);
void say_lines(const struct call *call, const struct phrases *lines);

/* Writes bytes to standard output as they are and at once, in the place of the call's JSON. */
MUST_USE bool output_write(struct call *call, const char *bytes, size_t length,
                           struct error *error);
