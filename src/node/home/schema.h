/* The tables of a node's ledger.db. */
#pragma once

/* The blocks and what follows from them, which the relays can give back. */
extern const char ledger_schema_1[];

/* The operator's lists, which hold names and never leave the machine. */
extern const char operator_schema_1[];
