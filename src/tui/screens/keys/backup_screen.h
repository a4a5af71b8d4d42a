/* Making a backup, and restoring one. */
#pragma once

#include "tui/view/view.h"

void backup_open(void);
void backup_open_sheet(void);

/* For the home screen: a line, until a backup has been made. */
void backup_describe_reminder(struct view *view);

/* Restores into the open home, and starts over on it. */
void restore_open(void);
