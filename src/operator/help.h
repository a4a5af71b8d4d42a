/* --help and --version, made from the table of commands. */
#pragma once

#include "operator/task.h"

/* With --json it gives the whole table, which keeps the man page and the completions in step. */
void task_help(struct task *task);
