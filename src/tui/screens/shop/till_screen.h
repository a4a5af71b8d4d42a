/* The shop's counter: type a price, show the code, and see it paid. It never needs a secret. */
#pragma once

void till_open(void);
