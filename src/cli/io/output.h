/* Text for people and JSON for scripts. A command gives both, and the call shows one. */
#pragma once

#include "cli/io/command.h"
#include "wallet/text/phrase.h"

#include <stdio.h>

/* A line on standard output, unless it is --json. Others' text must be safe already. */
void say(const struct call *call, const char *format, ...) PRINTF_LIKE(2, 3);
void say_lines(const struct call *call, const struct phrases *lines);

/* A line on standard error, also with --json: reviews, warnings and progress. */
void remark(const char *format, ...) PRINTF_LIKE(1, 2);

/* A line on either. */
void output_line(FILE *stream, const char *format, ...) PRINTF_LIKE(2, 3);

/* Sends what has been said on its way. It fails if any of it couldn't be written. */
MUST_USE bool output_flush(struct error *error);

/* Writes bytes to standard output as they are and at once, in the place of the call's JSON. */
MUST_USE bool output_write(struct call *call, const char *bytes, size_t length,
                           struct error *error);

/* Prints the call's JSON, or the failure if `error` isn't NULL, and gives the exit status. */
enum outcome output_finish(struct call *call, const struct error *error);
