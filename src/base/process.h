/* What each program does first, and how it is asked to stop. */
#pragma once

#include "base/clock.h"

/* Sets the locale, forbids core dumps, and makes failed writes errors in place of signals. */
void process_init(void);

/* From now on, a signal that asks the program to stop only raises this flag. It is never freed. */
struct cancel *process_catch_interrupts(void);

/* Such a signal ends the program again. */
void process_release_interrupts(void);
