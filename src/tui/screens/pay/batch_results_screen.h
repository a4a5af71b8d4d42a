/* What became of each row of a batch. */
#pragma once

#include "wallet/payroll/batch.h"

/* Takes a batch that has been sent, and leaves `{0}`. Closes all above the home screen. */
void batch_open_results(struct batch *batch);
