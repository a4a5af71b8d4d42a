/* What stands beside the ledger to make acts readable: projects' titles, and members' names. */
#pragma once

#include "wallet/heart/reading.h"
#include "wallet/text/phrase.h"

/*
 * Asks the relays for those of the stewards, the projects and the newest proposals. It can't fail.
 */
void labels_update(struct wallet *wallet, const struct heart *heart, struct patience patience);

/* The stored title, which is safe to show, or "". */
struct phrase project_title(struct wallet *wallet, const struct digest *project);
void project_set_title(struct wallet *wallet, const struct digest *project, const char *text);

/* The title in quotes, or else the start of the id. */
struct phrase project_label(struct wallet *wallet, const struct digest *project);

/* The name with a short fingerprint, or else the fingerprint. */
struct phrase member_label(struct wallet *wallet, const struct key *key);
