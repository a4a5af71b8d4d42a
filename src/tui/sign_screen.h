/* The signing box: a carried file's review, the log of what was signed, and the daily cap. */
#pragma once

void sign_open(void);
void sign_open_log(void);
void sign_open_cap(void);
