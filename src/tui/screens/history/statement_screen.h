/* A period's balances, and saving its entries for a spreadsheet or for hledger. */
#pragma once

#include "wallet/text/period.h"

void statement_open(struct period period);
