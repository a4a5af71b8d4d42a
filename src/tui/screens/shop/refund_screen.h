/* Paying back a payment that was received. */
#pragma once

#include "wallet/history/posting.h"

void refund_open(const struct posting *posting);
