/* Reading a file that has crossed the gap: from disk, a pipe, a paste or a scanner. */
#pragma once

#include "cli/io/command.h"

/*
 * Appends the file. From standard input, frames end by themselves once all have come, and a paste
 * ends with Ctrl-D. The time that it takes is added to the call's deadline.
 */
MUST_USE bool carry_input_read(struct call *call, const char *path, struct buf *out,
                               struct error *error);
