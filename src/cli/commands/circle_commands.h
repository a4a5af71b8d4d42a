/* What `join` shares with commands that send a join which was signed elsewhere. */
#pragma once

#include "cli/io/command.h"
#include "wallet/people/membership.h"

/* Makes it the call's output and outcome. */
void show_membership(struct call *call, enum membership membership);

#define REPLACING_OPTION \
    OPTION("replacing", "KEY", N_("ask for the account of your lost key; or \"off\""))
#define REFERENCE_OPTION \
    OPTION("reference", "LINK", N_("bring your reference from this circle; or \"off\""))

/* Keeps what those two say, for this request to join and the later ones. */
MUST_USE bool read_join_options(struct call *call, struct error *error);
