/* The command line. */
#pragma once

#include "wallet/home/screens.h"

/* Runs the command that the arguments name, or else the screens. Gives the exit status. */
int cli_main(int count, char **arguments, screen_runner *screens);
