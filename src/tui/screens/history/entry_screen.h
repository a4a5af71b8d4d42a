/* One entry of the history with its evidence, to label or to refund. */
#pragma once

#include "base/lang.h"

void entry_open(int64_t seq);
