/* The relays, the witnesses, and how the balance was proven. */
#pragma once

void network_open(void);
