/* Statements: picking a period, its balances, and saving it for a spreadsheet or for hledger. */
#pragma once

void statements_open(void);
