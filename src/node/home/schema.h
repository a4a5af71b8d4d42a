/* The tables of a node's ledger.db. */
#pragma once

/* The blocks and what follows from them, which the relays can give back. */
extern const char ledger_schema_1[];

/* The operator's lists, which hold names and never leave the machine. */
extern const char operator_schema_1[];

/* Each of these stands in the module whose tables it makes. */
extern const char books_schema_2[];
extern const char copies_schema_2[];
extern const char instructions_schema_2[];
extern const char invitations_schema_2[];
extern const char journal_schema_2[];
