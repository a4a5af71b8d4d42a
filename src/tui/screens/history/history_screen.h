/* The whole history, to scroll, search and filter. */
#pragma once

void history_open(void);

/* The same with a search typed in already. */
void history_open_on(const char *search);
