/* The screens for the key and its backups. */
#pragma once

#include "tui/view/view.h"

/* Making a backup, and restoring one. */
void backup_open(void);
void backup_open_sheet(void);
/* For the home screen: a line, until a backup has been made. */
void backup_describe_reminder(struct view *view);
/* Restores into the open home, and starts over on it. */
void restore_open(void);

/* Giving a home its key: a new one, one from elsewhere, or one that is only watched. */
void key_setup_open(void);

/* The home's key: showing it, exporting it, its passphrase, and the ways to back it up. */
void keys_open(void);

/* Changing the key's passphrase. */
void passphrase_open(void);
