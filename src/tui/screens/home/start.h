/* Which screen comes first: the next step of setting the home up, or the home itself. */
#pragma once

/* At the program's start. */
void start_first(void);

/* Closes every screen, reads the home again, and goes on from what it lacks. */
void start_over(void);
