/* The review of a payroll that is signed on this machine. */
#pragma once

#include "wallet/payroll/batch.h"

/* Takes a batch that has been proven, and leaves `{0}`. */
void payroll_review_open(struct batch *batch);
