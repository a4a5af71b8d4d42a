/* Comparing a circle's seals with its audited blocks. */
#pragma once

#include "reader/audit/audit_file.h"

/*
 * Counts the sealed and the unsealed days. A seal that contradicts the blocks gives ERROR_BROKEN,
 * and sets the audit's height to the last one that it should cover.
 */
MUST_USE bool audit_seals(struct reader *reader, struct audit_file *file, struct patience patience,
                          struct audit *audit, struct error *error);
