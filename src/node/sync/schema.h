/* What ledger.db holds about the copies on relays. */
#pragma once

extern const char copies_schema_2[];
