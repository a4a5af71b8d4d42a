/* Checking someone's receipt. */
#pragma once

void verify_open(void);
