/* From krog-node's command line to its exit status. */
#pragma once

/* Runs the command line, and gives the exit status. */
int task_main(int count, char **words);
