/* A fork's evidence: reading it, passing it on, and going on regardless. */
#pragma once

void alarm_open(void);
