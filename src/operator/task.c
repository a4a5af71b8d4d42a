#include "operator/task.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "operator/arguments.h"
#include "operator/help.h"

#include <signal.h>
#include <stdarg.h>
#include <sys/stat.h>

enum {
    LOCK_MS = 3000
};

const char *task_option(const struct task *task, const char *name)
{
    for (size_t i = task->option_count; i-- > 0;)
        if (text_equal(task->options[i].name, name))
            return task->options[i].value;
    return NULL;
}

bool task_flag(const struct task *task, const char *name)
{
    return task_option(task, name) != NULL;
}

void task_say(const struct task *task, const char *format, ...)
{
    if (task->json)
        return;
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

void task_write(struct task *task, const struct buf *text)
{
    fwrite(buf_text(text), 1, text->length, stdout);
    task->has_printed = true;
}

bool task_print(struct task *task)
{
    if (task->json && !task->has_printed)
        printf("%s}\n", task->out.data);
    task->has_printed = true;
    return fflush(stdout) == 0 && !ferror(stdout);
}

char *task_put_link(struct task *task, const char *key, const struct link *link)
{
    char *text = link_text(link);
    json_put_text(&task->out, key, text);
    return text;
}

void task_put_partner(struct task *task, const struct partner *partner)
{
    const struct digest *circle = &partner->link.pin.id;
    json_put_text(&task->out, "circle", digest_hex(circle).text);
    json_put_text(&task->out, "name", partner->name);
    json_put_text(&task->out, "currency", partner->currency.code);
    json_put_amount(&task->out, "limit", partner->limit);
    json_put_amount(&task->out, "net", books_trade(task->db, circle));
}

bool task_open_circle(struct task *task, struct error *error)
{
    task->db = node_home_open(task->home, error);
    task->office = task->db ? books_office(task->db, error) : NULL;
    return task->office != NULL;
}

bool task_lock(struct task *task, struct error *error)
{
    return node_home_lock(task->home, patience_for(LOCK_MS, task->cancel), error);
}

bool task_instruct(struct task *task, const struct instruction *instruction, struct error *error)
{
    int64_t height = 0;
    bool done = instruction_carry_out(instruction, task->home, task->db, &task->setup, task->cancel,
                                      &height, error);
    if (height > 0)
        json_put_int(&task->out, "height", height);
    return done;
}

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
