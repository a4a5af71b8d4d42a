/* All that can be opened from the home screen. A new screen is one line of the table in menu.c. */
#pragma once

#include "tui/view/view.h"

/* Offers their keys. */
void menu_describe_keys(struct view *view);

/* Lists them on a page. */
void menu_describe_help(struct view *view);

/* Opens the one that has this label in English. */
void menu_open_named(const char *name);
