/* All that has to do with files: preparing, signing, sending and receipts. */
#pragma once

/* It offers what the home can do: with --offline, the signing box's work. */
void air_gap_open(void);
