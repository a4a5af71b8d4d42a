/* Paying back a payment that was received. */
#pragma once

#include "wallet/posting.h"

void refund_open(const struct posting *posting);
