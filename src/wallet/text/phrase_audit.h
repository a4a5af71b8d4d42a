/* What the command and the screen both say of an audit. */
#pragma once

#include "reader/audit/audit.h"
#include "wallet/text/phrase.h"

/* "Block 5200 of 12840 · 1:20 left". */
struct phrase phrase_audit_progress(const struct audit_progress *progress);

/* The verdict, and then how much was checked. */
struct phrases phrase_audit(const struct audit *audit);

/* Missing seals, and blocks with too few copies. */
struct phrases phrase_audit_warnings(const struct audit *audit);

/* "holds all", "lacks 3 blocks, the first at 17". */
struct phrase phrase_audit_relay(const struct audit *audit, const struct audit_relay *relay);
