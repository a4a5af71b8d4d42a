/* The thread that stands between the operator's commands and the booker. */
#pragma once

#include "store/db.h"

/* Takes the node. It carries out instructions, pays imported credit, and stores how the node is. */
void *clerk_run(void *argument);

/* What the running node last stored, as node_is_signing() gives it. */
bool clerk_recall_health(struct db *db, struct error *trouble);
