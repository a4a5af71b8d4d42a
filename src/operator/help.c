#include "operator/help.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "operator/commands.h"

enum {
    NAME_WIDTH = 26
};

static void say_row(const struct task *task, const char *prefix, const char *name,
                    const char *value, const char *help)
{
    AUTO_FREE char *usage = xasprintf("%s%s %s", prefix, name, value ? value : "");
    task_say(task, "  %-*s %s", NAME_WIDTH, usage, _(help));
}

static void say_options(const struct task *task, const struct option_spec *options)
{
    for (size_t i = 0; i < COMMAND_OPTIONS_MAX && options[i].name; i++)
        say_row(task, "--", options[i].name, options[i].value, options[i].help);
}

static void say_commands(const struct task *task)
{
    task_say(task, _("Usage: krog-node [OPTIONS] COMMAND"));
    task_say(task, _("Runs a mutual-credit circle whose ledger lives on Nostr relays."));
    task_say(task, "\n%s", _("Commands:"));
    for (const struct task_kind *kind = task_kinds; kind->run; kind++)
        say_row(task, "", kind->syntax.name, kind->syntax.arguments, kind->syntax.help);
    task_say(task, "\n%s", _("Options:"));
    say_options(task, task_common_options);
    task_say(task, "\n%s", _("\"krog-node COMMAND --help\" shows a command's own options."));
    task_say(
        task,
        _("Exit status: 0 done, 1 refused or failed, 2 wrong usage, 3 not known yet, 4 fork."));
}

static void say_command(const struct task *task)
{
    const struct syntax *syntax = &task->kind->syntax;
    AUTO_FREE char *usage = syntax_usage(syntax);
    task_say(task, _("Usage: krog-node [OPTIONS] %s"), usage);
    task_say(task, "%s\n\n%s", _(syntax->help), _("Options:"));
    say_options(task, syntax->options);
    say_options(task, task_common_options);
}

void task_help(struct task *task)
{
    json_put_text(&task->out, "version", PACKAGE_VERSION);
    if (task_flag(task, "version")) {
        task_say(task, "krog-node %s", PACKAGE_VERSION);
        return;
    }
    json_put_grammar(&task->out, &task_grammar);
    if (task->kind)
        say_command(task);
    else
        say_commands(task);
}
