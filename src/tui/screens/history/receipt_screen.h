/* Making a receipt. */
#pragma once

#include "core/nostr/values.h"

void receipt_open(const struct digest *note);

/* The same for a note that the user names. */
void receipt_open_asking(void);
