#include "operator/dispatch.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/runner.h"
#include "operator/commands.h"

#include <sys/stat.h>

enum {
    HELP_COLUMNS = 26
};

static void help(void *context)
{
    struct task *task = context;
    size_t index = 0;
    if (task->line.argument_count > 0 && command_line_find(&task->line, &index, NULL)) {
        const struct syntax *syntax = &task_kinds[index].syntax;
        AUTO_FREE char *usage = syntax_usage(syntax);
        task_say(task, _("Usage: krog-node [OPTIONS] %s"), usage);
        task_say(task, "%s\n\n%s", _(syntax->help), _("Options:"));
        help_options(HELP_COLUMNS, syntax->options, COMMAND_OPTIONS_MAX);
        help_options(HELP_COLUMNS, task_common_options, COMMAND_OPTIONS_MAX);
        return;
    }
    task_say(task, _("Usage: krog-node [OPTIONS] COMMAND"));
    task_say(task, _("Runs a mutual-credit circle whose ledger lives on Nostr relays."));
    task_say(task, "\n%s", _("Commands:"));
    for (const struct task_kind *kind = task_kinds; kind->run; kind++)
        help_command(HELP_COLUMNS, &kind->syntax);
    task_say(task, "\n%s", _("Options:"));
    help_options(HELP_COLUMNS, task_common_options, COMMAND_OPTIONS_MAX);
    task_say(task, "\n%s", _("\"krog-node COMMAND --help\" shows a command's own options."));
    task_say(
        task,
        _("Exit status: 0 done, 1 refused or failed, 2 wrong usage, 3 not known yet, 4 fork."));
}

static bool open_home(struct task *task, struct error *error)
{
    task->home = node_home_new(task_option(task, "home"), error);
    if (!task->home || !policy_load(&task->policy, task->home, error))
        return false;
    task->setup = (struct node_setup){
        .home = task->home,
        .net = net_new(error),
        .allow_local = task_flag(task, "allow-local") || task->policy.allow_local,
        .force = task_flag(task, "force"),
    };
    return task->setup.net != NULL;
}

static bool run(void *context, struct error *error)
{
    struct task *task = context;
    size_t index = 0;
    if (task->line.argument_count == 0)
        return failf(error, ERROR_USAGE, _("Name a command. See \"krog-node --help\"."));
    if (!command_line_find(&task->line, &index, error))
        return false;
    task->kind = &task_kinds[index];
    return command_line_check(&task->line, &task->kind->syntax, error) &&
           (task->kind->needs < TASK_NEEDS_HOME || open_home(task, error)) &&
           (task->kind->needs < TASK_NEEDS_CIRCLE || task_open_circle(task, error)) &&
           task->kind->run(task, error) && (!task->db || db_check(task->db, error));
}

static void task_clear(struct task *task)
{
    office_release(&task->office);
    db_release(&task->db);
    net_release(&task->setup.net);
    policy_clear(&task->policy);
    node_home_release(&task->home);
    buf_clear(&task->out);
}

int task_main(int count, char **words)
{
    umask(S_IRWXG | S_IRWXO);
    SCOPED(task) task = {
        .line.grammar = &task_grammar,
        .cancel = process_catch_interrupts(),
        .json = command_line_wants_json(count, words),
    };
    /* A failure keeps what is in the JSON, such as the link of a circle just founded. */
    const struct runner runner = {&task,
                                  &task.line,
                                  task.json,
                                  &task.out,
                                  &task.has_printed,
                                  &task.outcome,
                                  .unwritten = OUTCOME_FAILED,
                                  .help = help,
                                  .run = run};
    return runner_main(&runner, count, words);
}
