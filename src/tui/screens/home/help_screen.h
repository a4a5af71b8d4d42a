/* The keys, and what the home screen's words mean. */
#pragma once

/* An action. */
void help_open(void *state);
