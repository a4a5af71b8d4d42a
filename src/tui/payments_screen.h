/* This home's payments, and what became of each. */
#pragma once

#include "core/values.h"

/* The list. */
void payments_open(void);

/* One stored payment. While it is open the screen sends it and follows it; Esc only stops that. */
void payment_open(const struct digest *note);
