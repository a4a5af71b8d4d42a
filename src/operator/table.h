/* Every command of krog-node, and the files that carry them out. */
#pragma once

#include "operator/task.h"

/* Both end with a row that has no name. */
extern const struct task_kind task_kinds[];
extern const struct task_option task_common_options[TASK_OPTIONS_MAX];

typedef bool task_runner(struct task *task, struct error *error);

/* founding.c */
task_runner task_init;
task_runner task_link;
task_runner task_restore;

/* running.c */
task_runner task_run;
task_runner task_rates;

/* examining.c */
task_runner task_status;
task_runner task_doctor;

/* membership.c */
task_runner task_pending;
task_runner task_members;
task_runner task_admit;
task_runner task_limit;
task_runner task_leave;
task_runner task_admission;

/* inviting.c */
task_runner task_invite;
task_runner task_invitations;
task_runner task_import;

/* connecting.c */
task_runner task_relay_add;
task_runner task_relay_remove;
task_runner task_api;
task_runner task_partner_add;
task_runner task_partner_remove;

/* rehearsing.c */
task_runner task_practice;
