/* Lines on standard output and standard error. Others' text must be safe already. */
#pragma once

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

/* Files and pipes always get UTF-8; a terminal gets what it can show. */
void output_line(FILE *stream, const char *format, ...) PRINTF_LIKE(2, 3);
void output_line_of(FILE *stream, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* A line on standard error, also with --json: reviews, warnings and progress. */
void remark(const char *format, ...) PRINTF_LIKE(1, 2);

/* Sends what has been said on its way. It fails if any of it couldn't be written. */
MUST_USE bool output_flush(struct error *error);
