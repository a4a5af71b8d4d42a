/* The commands relay add, relay remove and api. */
#include "operator/commands.h"

#include "base/i18n.h"
#include "core/ledger/archives.h"
#include "node/ledger/books.h"
#include "node/sync/roster.h"
#include "operator/typed.h"

#include <string.h>

/* Refuses at once what the booker would, before a relay is filled for nothing. */
static bool check_change(const struct task *task, const struct roster_change *change,
                         struct error *error)
{
    OWNED(office) *next =
        roster_changed(task->office, change, books_tip(task->db, NEWEST).height + 1, error);
    return next != NULL;
}

static bool book_change(struct task *task, const struct roster_change *change, struct error *error)
{
    struct instruction instruction = {
        .type = change->type, .url = change->url, .relay_operator = change->operator_name};
    json_put_text(&task->out, "url", change->url->text);
    return task_instruct(task, &instruction, error);
}

bool task_relay_add(struct task *task, struct error *error)
{
    struct typed_relay relay = {0};
    struct roster_change change = {ERRAND_RELAY, &relay.url, relay.operator_name};
    const char *text = task->line.arguments[0];
    bool is_archive = task_flag(task, "archive");
    if (is_archive && (task->line.argument_count > 1 || (strchr(text, '=') && !strchr(text, '?'))))
        return failf(error, ERROR_USAGE, _("An archive has no operator. Give its URL alone."));
    bool is_read = is_archive ? typed_url(&relay.url, task, text, URL_RELAY, error)
                              : typed_relay(&relay, task, text, task->line.arguments[1], error);
    if (!is_read || !check_change(task, &change, error) ||
        !roster_fill_relay(&task->setup, task->db, task->office, &relay.url, task->cancel, error) ||
        !book_change(task, &change, error))
        return false;
    task_say(task, _("%s holds the ledger, and is listed."), relay.url.text);
    return true;
}

bool task_relay_remove(struct task *task, struct error *error)
{
    /* It may be given as it was added, with its operator. */
    struct typed_relay relay;
    const char *text = task->line.arguments[0];
    if ((!typed_relay(&relay, task, text, NULL, NULL) ||
         !roster_find_relay(task->office, &relay.url)) &&
        !url_parse(&relay.url, text, URL_RELAY, error))
        return false;
    struct archives archives = archives_of(task->office);
    if (!roster_find_relay(task->office, &relay.url) && !archives_have(&archives, &relay.url))
        return failf(error, ERROR_NOT_FOUND, _("%s isn't listed. See \"krog-node status\"."),
                     relay.url.text);

    struct roster_change change = {ERRAND_RELAY, &relay.url, NULL};
    task->setup.excused = &relay.url;
    bool removed = check_change(task, &change, error) && book_change(task, &change, error);
    task->setup.excused = NULL;
    if (removed)
        task_say(task, _("%s is no longer listed. \"krog-node link\" gives a link without it."),
                 relay.url.text);
    return removed;
}

bool task_api(struct task *task, struct error *error)
{
    struct url url;
    struct roster_change change = {ERRAND_API, &url, NULL};
    if (!typed_url(&url, task, task->line.arguments[0], URL_API, error) ||
        !check_change(task, &change, error) || !book_change(task, &change, error))
        return false;
    task_say(task, _("Wallets will call %s."), url.text);
    return true;
}
