/* Translation of what users read. */
#pragma once

#include <libintl.h>

#define _(text) gettext(text)

/* Marks a text in a table, which is passed to _() where it is used. */
#define N_(text) text

/* Takes the user's locale and finds the translations. Call it before any thread starts. */
void i18n_init(void);
