/* The signing box's log of what it signed, and its daily cap. */
#pragma once

void signing_log_open(void);
void signing_log_open_cap(void);
