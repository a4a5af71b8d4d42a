/* One stored payment. While it is open the screen sends it and follows it; Esc only stops that. */
#pragma once

#include "core/nostr/values.h"

void payment_open(const struct digest *note);
