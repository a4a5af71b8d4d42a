/* A file as BBQr frames. */
#pragma once

#include "cli/io/command.h"

/* On a terminal, shows them in turn until Ctrl-C. Elsewhere, prints their text, one a line. */
MUST_USE bool frames_show(struct call *call, const struct buf *file, struct error *error);
