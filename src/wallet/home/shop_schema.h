/* A step of the home's schema: what a shop and its books keep beside the ledger. */
#pragma once

extern const char shop_schema_2[];
