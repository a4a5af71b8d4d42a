/* The command practice. */
#include "operator/commands.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "practice/cast.h"
#include "practice/practice.h"

#include <signal.h>
#include <unistd.h>

enum {
    TICK_MS = 250,
    READ_SIZE = 4096
};

static void show_member(struct task *task, const struct actor *actor, const struct office *office)
{
    struct link address = actor_link(actor, office, false);
    struct link request = actor_link(actor, office, true);
    json_open_object(&task->out, NULL);
    json_put_text(&task->out, "name", actor->part->name);
    json_put_text(&task->out, "circle", digest_hex(&office->pin.id).text);
    json_put_text(&task->out, "currency", office->currency.code);
    json_put_text(&task->out, "key", key_hex(&address.receiver).text);
    AUTO_FREE char *address_text = task_put_link(task, "link", &address);
    task_say(task, "\n  %s\n  %s", actor->part->name, address_text);
    if (request.amount.minor > 0) {
        AUTO_FREE char *request_text = task_put_link(task, "request", &request);
        task_say(task, "  %s\n  %s", _("asks to be paid:"), request_text);
    }
    json_close_object(&task->out);
}

static void show(struct task *task, const struct practice *practice)
{
    task_say(task, _("Two practice circles are running. Their members are made up, their rates "
                     "are samples, and all is gone when this stops."));
    json_open_array(&task->out, "links");
    for (size_t i = 0; i < PRACTICE_CIRCLES; i++) {
        const struct office *office = cast_office(practice_cast(practice, i));
        struct link link = practice_link(practice, i);
        AUTO_FREE char *text = task_put_link(task, NULL, &link);
        task_say(task, "\n%s (%s)\n%s", office->name, office->currency.code, text);
    }
    json_close_array(&task->out);

    task_say(task, "\n%s", _("Members:"));
    json_open_array(&task->out, "members");
    for (size_t i = 0; i < PRACTICE_CIRCLES; i++) {
        size_t count;
        const struct actor *actors = cast_actors(practice_cast(practice, i), &count);
        for (size_t actor = 0; actor < count; actor++)
            show_member(task, &actors[actor], cast_office(practice_cast(practice, i)));
    }
    json_close_array(&task->out);
    task_say(task, "\n%s",
             _("Join with \"krog add --allow-local 'LINK'\". Paste a request of yours here to have "
               "it paid. Ctrl-C stops."));
}

static void take_line(struct practice *practice, struct buf *line)
{
    struct error error;
    if (link_is_meant(buf_text(line)) && !practice_take_request(practice, buf_text(line), &error))
        fprintf(stderr, "krog-node: %s\n", error.message);
    buf_truncate(line, 0);
}

/* False at the end of the input. */
static bool read_requests(struct practice *practice, struct buf *line)
{
    char bytes[READ_SIZE];
    ssize_t length = read(STDIN_FILENO, bytes, sizeof bytes);
    for (ssize_t i = 0; i < length; i++) {
        if (bytes[i] == '\n')
            take_line(practice, line);
        else if (line->length < LINK_PASTE_MAX)
            buf_add_char(line, bytes[i]);
    }
    if (length <= 0)
        take_line(practice, line);
    return length > 0;
}

bool task_practice(struct task *task, struct error *error)
{
    pid_t parent = task_flag(task, "with-parent") ? getppid() : 0;
    OWNED(practice) *practice = practice_new(task->json ? NULL : stderr, task->cancel, error);
    if (!practice)
        return cancel_is_raised(task->cancel);
    /* Only the demo has just one newcomer: under a Heart, any others would start with no limit. */
    if (parent)
        cast_give_heart(practice_cast(practice, 0));
    show(task, practice);
    if (!task_print(task))
        return true;

    /* In the background of a terminal a read then fails, and doesn't stop the circles. */
    signal(SIGTTIN, SIG_IGN);
    SCOPED(buf) line = {0};
    int input = STDIN_FILENO;
    while (!cancel_is_raised(task->cancel) && (parent == 0 || getppid() == parent)) {
        if (patience_wait(patience_for(TICK_MS, task->cancel), input) &&
            !read_requests(practice, &line))
            input = -1;
        practice_tick(practice);
    }
    return true;
}
