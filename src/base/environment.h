/* What the environment says. An empty variable counts as one that isn't set. */
#pragma once

#include "base/lang.h"

/* NULL if it isn't set. */
const char *environment_value(const char *name);

/* The folder of this name in $XDG_DATA_HOME or ~/.local/share; NULL if neither is known. */
MUST_USE char *environment_data_folder(const char *name);

/* $TMPDIR, or else /tmp. */
const char *environment_temporary_folder(void);
