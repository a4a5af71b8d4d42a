/* The wallet's screens, full-screen or plain. */
#pragma once

#include "wallet/home/screens.h"

/* Runs them until the user quits, and gives the exit status. */
int tui_run(const struct screen_request *request);
