/* What `join` shares with commands that send a join which was signed elsewhere. */
#pragma once

#include "cli/io/command.h"
#include "wallet/people/membership.h"

/* Makes it the call's output and outcome. */
void show_membership(struct call *call, enum membership membership);
