/* Reading krog-node's command line. */
#pragma once

#include "operator/task.h"

/* Options may stand anywhere. `kind` stays NULL if no command is named; `json` is always set. */
MUST_USE bool task_parse(struct task *task, int count, char **words, struct error *error);
