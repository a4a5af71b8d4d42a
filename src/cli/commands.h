/* The table of all commands and options, from which parsing and --help both come. */
#pragma once

#include "cli/io/command.h"

/* Each is defined in the file of its name. */
extern const struct command_group key_commands;
extern const struct command_group backup_commands;
extern const struct command_group circle_commands;
extern const struct command_group balance_commands;
extern const struct command_group pay_commands;
extern const struct command_group payroll_commands;
extern const struct command_group prepare_commands;
extern const struct command_group sign_commands;
extern const struct command_group receipt_commands;
extern const struct command_group people_commands;
extern const struct command_group history_commands;
extern const struct command_group shop_commands;
extern const struct command_group standing_commands;
extern const struct command_group heart_commands;
extern const struct command_group report_commands;
extern const struct command_group market_commands;
extern const struct command_group message_commands;
extern const struct command_group audit_commands;
extern const struct command_group alarm_commands;

/* In the order that --help shows them. Both end with an empty item. */
extern const struct command_group *const command_groups[];
extern const struct option_spec global_options[];

/* All commands in turn, from 0; NULL past the last. */
const struct command *command_at(size_t index);

extern const struct grammar command_grammar;
