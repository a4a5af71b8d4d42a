/* Changing the key's passphrase. */
#pragma once

void passphrase_open(void);
