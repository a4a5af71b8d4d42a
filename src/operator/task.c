#include "operator/task.h"

#include "base/console.h"
#include "base/memory.h"
#include "base/text.h"
#include "operator/commands.h"

enum {
    LOCK_MS = 3000
};

const char *task_option(const struct task *task, const char *name)
{
    return command_line_option(&task->line, name);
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
    output_line_of(stdout, format, arguments);
    va_end(arguments);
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
    return output_flush(NULL);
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
    struct state state = books_state(task->db);
    json_put_text(&task->out, "circle", digest_hex(circle).text);
    json_put_text(&task->out, "name", partner->name);
    json_put_text(&task->out, "currency", partner->currency.code);
    json_put_amount(&task->out, "limit", partner->limit);
    json_put_amount(&task->out, "net", state_trade(&state, circle));
}

bool task_open_circle(struct task *task, struct error *error)
{
    task->db = node_home_open(task->home, error);
    task->office =
        task->db && books_upgrade(task->db, error) ? books_office(task->db, error) : NULL;
    return task->office && task_heed_heart(task, error);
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
