/* What each program does first. */
#pragma once

/* Sets the locale, forbids core dumps, and makes failed writes errors in place of signals. */
void process_init(void);
