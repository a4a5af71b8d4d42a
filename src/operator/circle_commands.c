/* The commands link and restore. */
#include "operator/commands.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/link.h"
#include "node/follow/catch_up.h"

static void show_circle(struct task *task)
{
    const struct office *office = task->office;
    struct link link = link_of_office(office, LINK_HINTS_MAX);
    json_put_text(&task->out, "circle", digest_hex(&office->pin.id).text);
    json_put_text(&task->out, "genesis", digest_hex(&office->pin.genesis).text);
    json_put_text(&task->out, "name", office->name);
    json_put_text(&task->out, "currency", office->currency.code);
    AUTO_FREE char *text = task_put_link(task, "link", &link);
    task_say(task, "%s", text);
}

bool task_link(struct task *task, struct error *error)
{
    (void)error;
    show_circle(task);
    return true;
}

static bool restore(struct task *task, const struct link *link, struct error *error)
{
    AUTO_FREE char *keys = node_home_file(task->home, "keys");
    if (!file_exists(keys))
        return failf(error, ERROR_NO_KEY, _("%s is missing. Put it back from your backup."), keys);
    return task_lock(task, error) && catch_up_restore(&task->setup, link, task->cancel, error);
}

bool task_restore(struct task *task, struct error *error)
{
    struct link link;
    if (!link_parse(&link, task->line.arguments[0], task->setup.allow_local, error))
        return false;
    bool restored = restore(task, &link, error);
    if (!task_open_circle(task, restored ? error : NULL))
        return false;

    int64_t height = books_tip(task->db, NEWEST).height;
    json_put_int(&task->out, "height", height);
    if (!restored && error->code == ERROR_INCOMPLETE)
        json_put_int(&task->out, "missing", height + 1);
    if (!restored)
        return false;
    task_say(task, _("Restored %s up to block %lld. Start it with \"krog-node run\". Its link is:"),
             task->office->name, (long long)height);
    show_circle(task);
    return true;
}
