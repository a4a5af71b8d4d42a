/* A period's balances, and saving its entries for a spreadsheet or for hledger. */
#pragma once

#include "wallet/period.h"

void statement_open(struct period period);
