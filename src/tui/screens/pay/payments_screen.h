/* The list of this home's payments. */
#pragma once

void payments_open(void);
