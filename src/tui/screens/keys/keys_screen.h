/* The home's key: showing it, exporting it, its passphrase, and the ways to back it up. */
#pragma once

void keys_open(void);
