#include "operator/dispatch.h"

#include "base/i18n.h"
#include "base/process.h"
#include "base/text.h"
#include "operator/commands.h"
#include "operator/help.h"

#include <sys/stat.h>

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

static bool prepare(struct task *task, struct error *error)
{
    enum task_needs needs = task->kind->needs;
    if (needs >= TASK_NEEDS_HOME && !open_home(task, error))
        return false;
    return needs < TASK_NEEDS_CIRCLE || task_open_circle(task, error);
}

static bool find_kind(struct task *task, struct error *error)
{
    size_t index = 0;
    if (task->line.argument_count == 0)
        return failf(error, ERROR_USAGE, _("Name a command. See \"krog-node --help\"."));
    if (!command_line_find(&task->line, &index, error))
        return false;
    task->kind = &task_kinds[index];
    return true;
}

/* "krog-node help admit" is "krog-node admit --help". */
static bool take_help_word(struct command_line *line)
{
    if (!text_equal(line->arguments[0], "help"))
        return false;
    memmove(line->arguments, line->arguments + 1, line->argument_count-- * sizeof *line->arguments);
    return true;
}

static bool carry_out(struct task *task, int count, char **words, struct error *error)
{
    if (!command_line_split(&task->line, count, words, error))
        return false;
    bool explains =
        take_help_word(&task->line) || task_flag(task, "help") || task_flag(task, "version");
    bool found = find_kind(task, error);
    if (explains) {
        task_help(task);
        return true;
    }
    if (!found || !command_line_check(&task->line, &task->kind->syntax, error))
        return false;
    return prepare(task, error) && task->kind->run(task, error) &&
           (!task->db || db_check(task->db, error));
}

/* What the command has put into the JSON stays, such as the link of a circle just founded. */
static void report(struct task *task, const struct error *error)
{
    task->outcome = error_outcome(error->code);
    json_put_text(&task->out, "error", error_name(error->code));
    json_put_text(&task->out, "message", error->message);
    fflush(stdout);
    if (!task->json || task->has_printed)
        fprintf(stderr, "krog-node: %s\n", error->message);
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
    json_open_object(&task.out, NULL);

    struct error error;
    if (!carry_out(&task, count, words, &error))
        report(&task, &error);
    if (!task_print(&task) && task.outcome == OUTCOME_DONE) {
        fprintf(stderr, "krog-node: %s\n", _("The output couldn't be written."));
        return OUTCOME_FAILED;
    }
    return (int)task.outcome;
}
