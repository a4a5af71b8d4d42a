/* Auditing the circle's whole ledger. */
#pragma once

void audit_open(void);
