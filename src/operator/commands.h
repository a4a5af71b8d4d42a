/* Every command of krog-node, and the files that carry them out. */
#pragma once

#include "operator/task.h"

/* Both end with an empty row. */
extern const struct task_kind task_kinds[];
extern const struct option_spec task_common_options[COMMAND_OPTIONS_MAX];

extern const struct grammar task_grammar;

typedef bool task_runner(struct task *task, struct error *error);

/* init_command.c */
task_runner task_init;

/* Whether the home has a circle's keys or its ledger. */
bool task_home_has_circle(const struct task *task);

/* box_commands.c */
task_runner task_host;
task_runner task_host_remove;
task_runner task_policy;

/* The part of `status` about the circles that the home hosts, and the next step. */
task_runner task_show_box;

/* circle_commands.c */
task_runner task_link;
task_runner task_restore;

/* run_commands.c */
task_runner task_run;
task_runner task_rates;
task_runner task_heart_appoint;
task_runner task_heart_circle_key;

/*
 * In a governed circle: puts the ledger's terms into `policy`, and refuses a command that decides.
 */
task_runner task_heed_heart;

/* witness_commands.c */
task_runner task_witness;

/* The part of `status` about who signs. */
void task_show_witnesses(struct task *task);

/* status_command.c */
task_runner task_status;

/* doctor_command.c */
task_runner task_doctor;

/* member_commands.c */
task_runner task_pending;
task_runner task_members;
task_runner task_admit;
task_runner task_limit;
task_runner task_leave;
task_runner task_admission;

/* invitation_commands.c */
task_runner task_invite;
task_runner task_invitations;
task_runner task_withdraw;
task_runner task_correct;
task_runner task_import;

/* record_command.c */
task_runner task_relays;

/* relay_commands.c */
task_runner task_relay_add;
task_runner task_relay_remove;
task_runner task_api;

/* partner_commands.c */
task_runner task_partner_add;
task_runner task_partner_remove;

/* signpost_command.c */
task_runner task_signpost;

/* practice_command.c */
task_runner task_practice;
