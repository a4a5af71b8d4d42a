/* The signing box's review of a prepared file. */
#pragma once

void sign_open(void);
