/* Giving a home its key: a new one, one from elsewhere, or one that is only watched. */
#pragma once

void key_setup_open(void);
