#include "operator/dispatch.h"

#include "base/i18n.h"
#include "operator/arguments.h"
#include "operator/help.h"

#include <signal.h>
#include <sys/stat.h>

/* A signal's handler has no argument to bring it. */
static struct cancel *interrupted;

static void on_signal(int number)
{
    (void)number;
    cancel_raise(interrupted);
}

static void handle_signals(void (*handler)(int))
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = handler};
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++) {
        /* Under nohup the hang-up stays ignored. */
        struct sigaction before;
        sigaction(numbers[i], &action, &before);
        if (numbers[i] == SIGHUP && before.sa_handler == SIG_IGN)
            sigaction(SIGHUP, &before, NULL);
    }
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

static bool prepare(struct task *task, struct error *error)
{
    enum task_needs needs = task->kind->needs;
    if (needs >= TASK_NEEDS_HOME && !open_home(task, error))
        return false;
    return needs < TASK_NEEDS_CIRCLE || task_open_circle(task, error);
}

static bool carry_out(struct task *task, int count, char **words, struct error *error)
{
    if (!task_parse(task, count, words, error))
        return false;
    if (task_flag(task, "help") || task_flag(task, "version")) {
        task_help(task);
        return true;
    }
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
    handle_signals(SIG_IGN);
    cancel_free(task->cancel);
}

int task_main(int count, char **words)
{
    umask(S_IRWXG | S_IRWXO);
    SCOPED(task) task = {.cancel = cancel_new()};
    interrupted = task.cancel;
    handle_signals(on_signal);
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
