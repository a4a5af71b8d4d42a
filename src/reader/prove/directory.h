/* The directory, which finds a circle that has moved. All that it gives is new hints. */
#pragma once

#include "reader/ask/state.h"

/* The unlisted relays that the circle's record names; none if the user has named no directory. */
struct sources directory_find(struct reader *reader, struct patience patience);
