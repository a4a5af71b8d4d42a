/* Running the commands that sign or prepare an act. */
#pragma once

#include "cli/io/command.h"
#include "wallet/heart/sending.h"

/* Finds the form that the command's name and arguments begin with. */
MUST_USE bool run_act(struct call *call, struct error *error);

/* The same for a command whose name is "prepare" and the form's first word. */
MUST_USE bool run_prepare_act(struct call *call, struct error *error);

/* Makes it the call's output and outcome. */
void show_act_result(struct call *call, const struct act_result *result);

/* Writes members into an object that is open. */
void json_put_proposal(struct buf *out, struct wallet *wallet,
                       const struct heart_proposal *proposal);
