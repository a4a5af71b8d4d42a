#include "cli/commands.h"

#include "base/i18n.h"

const struct command_group *const command_groups[] = {
    &key_commands,      &backup_commands,  &circle_commands,  &balance_commands, &pay_commands,
    &standing_commands, &payroll_commands, &prepare_commands, &sign_commands,    &receipt_commands,
    &people_commands,   &history_commands, &shop_commands,    &market_commands,  &message_commands,
    &heart_commands,    &report_commands,  &audit_commands,   &alarm_commands,   NULL,
};

const struct option_spec global_options[] = {
    {"home", "DIR", N_("use this folder as the home (else KROG_HOME)")},
    {"circle", "NAME", N_("use the home of this name or circle")},
    {"json", NULL, N_("print one JSON object, also on failure")},
    {"passphrase-file", "FILE", N_("read the passphrase from the file's first line")},
    {"timeout", "SECONDS", N_("give up after this long (default 30)")},
    {"offline", NULL, N_("open no socket")},
    {"allow-local", NULL, N_("let a circle that is being added be on this machine")},
    {"directory", "RELAY", N_("seek a circle that has moved here; may be repeated")},
    {"directory-key", "KEY", N_("trust this key's directory instead of the usual one")},
    {"plain", NULL, N_("use numbered menus instead of the full screen")},
    {"help", NULL, N_("show this help, or a command's")},
    {"version", NULL, N_("show the version")},
    {0},
};

const struct command *command_at(size_t index)
{
    for (const struct command_group *const *group = command_groups; *group; group++) {
        if (index < (*group)->count)
            return &(*group)->commands[index];
        index -= (*group)->count;
    }
    return NULL;
}

static const struct syntax *syntax_at(size_t index)
{
    const struct command *command = command_at(index);
    return command ? &command->syntax : NULL;
}

const struct grammar command_grammar = {"krog", global_options, syntax_at};
