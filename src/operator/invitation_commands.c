/* The commands invite, invitations and import. */
#include "operator/commands.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/amount_typed.h"
#include "formats/csv.h"
#include "formats/sheet.h"
#include "node/admin/import.h"
#include "operator/typed.h"

/* Each is NULL where there is none, or none is needed any more. */
struct invitation_links {
    char *link;
    char *request;
};

static void invitation_links_clear(struct invitation_links *links)
{
    free(links->link);
    free(links->request);
}

static struct invitation_links links_of(const struct task *task,
                                        const struct invitation *invitation)
{
    struct invitation_links links = {0};
    if (task_flag(task, "dry-run"))
        return links;
    struct link link = invitation_link(invitation, task->office);
    if (!invitation->is_used)
        links.link = link_text(&link);
    if (invitation_request(&link, invitation, task->db, task->office))
        links.request = link_text(&link);
    return links;
}

static struct amount limit_of(const struct task *task, const struct invitation *invitation)
{
    return invitation->has_limit ? invitation->limit : task->policy.limit;
}

static void put_invitation(struct task *task, const struct invitation *invitation,
                           const struct invitation_links *links)
{
    struct buf *out = &task->out;
    json_put_text(out, "name", *invitation->name ? invitation->name : NULL);
    if (invitation->is_imported) {
        json_put_amount(out, "balance", invitation->balance);
        json_put_amount(out, "remaining", invitation->remaining);
    }
    json_put_amount(out, "limit", limit_of(task, invitation));
    json_put_text(out, "key", invitation->is_used ? key_hex(&invitation->member).text : NULL);
    json_put_text(out, "link", links->link);
    json_put_text(out, "request", links->request);
}

static void say_invitation(const struct task *task, const struct invitation *invitation,
                           const struct invitation_links *links)
{
    const char *name = *invitation->name ? invitation->name : _("(no name)");
    struct amount limit = limit_of(task, invitation);
    if (invitation->is_imported)
        task_say(task, _("%s · balance %s · limit %s"), name,
                 amount_decimal(invitation->balance).text, amount_decimal(limit).text);
    else
        task_say(task, _("%s · limit %s"), name, amount_decimal(limit).text);
    if (invitation->is_used)
        task_say(task, _("  Joined as %s."), key_fingerprint(&invitation->member).text);
    else if (-invitation->balance.minor > limit.minor)
        task_say(task, _("  The debt is above the limit, so the limit will be raised to it."));
    if (links->link)
        task_say(task, _("  To join: %s"), links->link);
    if (links->request)
        task_say(task, _("  To pay: %s"), links->request);
}

static void print_as_csv(struct task *task, const struct invitation *invitations, size_t count)
{
    static const char *const header[] = {"name", "balance", "limit", "link", "request"};
    SCOPED(csv) csv = {0};
    for (size_t i = 0; i < ARRAY_LEN(header); i++)
        csv_put_text(&csv, header[i]);
    csv_end_row(&csv);
    for (size_t i = 0; i < count; i++) {
        SCOPED(invitation_links) links = links_of(task, &invitations[i]);
        csv_put_text(&csv, invitations[i].name);
        csv_put_amount(&csv, invitations[i].balance);
        csv_put_amount(&csv, limit_of(task, &invitations[i]));
        csv_put_text(&csv, links.link);
        csv_put_text(&csv, links.request);
        csv_end_row(&csv);
    }
    task_write(task, &csv.text);
}

static void show_list(struct task *task, const struct invitation *invitations, size_t count)
{
    json_open_array(&task->out, "invitations");
    for (size_t i = 0; i < count; i++) {
        SCOPED(invitation_links) links = links_of(task, &invitations[i]);
        json_open_object(&task->out, NULL);
        put_invitation(task, &invitations[i], &links);
        json_close_object(&task->out);
        say_invitation(task, &invitations[i], &links);
    }
    json_close_array(&task->out);
}

bool task_invite(struct task *task, struct error *error)
{
    struct invitation invitation = {.has_limit = task_flag(task, "limit")};
    if (!typed_limit(&invitation.limit, task_option(task, "limit"), &task->office->currency, error))
        return false;
    AUTO_FREE char *name = text_safe(task->line.argument_count > 0 ? task->line.arguments[0] : "");
    text_copy(invitation.name, sizeof invitation.name, name);
    db_begin(task->db, DB_DURABLE);
    invitation_store(task->db, &invitation);
    if (!db_commit(task->db, error))
        return false;

    SCOPED(invitation_links) links = links_of(task, &invitation);
    put_invitation(task, &invitation, &links);
    task_say(task, "%s", links.link);
    return true;
}

bool task_invitations(struct task *task, struct error *error)
{
    bool as_csv;
    if (!typed_format(&as_csv, task, error))
        return false;
    size_t count;
    AUTO_FREE struct invitation *invitations = invitations_recall(task->db, &count);
    if (as_csv) {
        print_as_csv(task, invitations, count);
        return true;
    }
    show_list(task, invitations, count);
    if (count == 0)
        task_say(task, _("There are no invitations. Make one with \"krog-node invite NAME\"."));
    return true;
}

/* The clearing member is in, with room for every payout, before any invitation exists. */
static bool carry_out(struct task *task, struct import *import, struct error *error)
{
    SCOPED(keyset) keyset = {0};
    struct instruction admit = {.type = ERRAND_ADMIT, .has_limit = true};
    if (!keyset_load(&keyset, task->home, error) ||
        !import_clearing_limit(import, task->db, &admit.limit, error))
        return false;
    admit.key = *signer_key(keyset.clearing);
    if (import_was_lost(task->db, &admit.key) && !task->setup.force)
        return failf(error, ERROR_EXISTS,
                     _("Balances were imported before this home was restored. Leave out everyone "
                       "who has been paid or has paid, and add --force."));
    return task_instruct(task, &admit, error) && import_store(import, task->db, &admit.key, error);
}

bool task_import(struct task *task, struct error *error)
{
    const struct currency *currency = &task->office->currency;
    bool is_dry = task_flag(task, "dry-run");
    SCOPED(buf) file = {0};
    SCOPED(import) import = {0};
    bool is_repeat;
    if (!file_read(task->line.arguments[0], SHEET_SIZE_MAX, &file, error) ||
        !import_parse(&import, buf_text(&file), file.length, currency, error) ||
        !import_recall(&import, task->db, &is_repeat, error) ||
        (!is_dry && !is_repeat && !carry_out(task, &import, error)))
        return false;

    json_put_bool(&task->out, "dry_run", is_dry);
    json_put_int(&task->out, "rows", (int64_t)import.count);
    json_put_amount(&task->out, "credit", import.credit);
    show_list(task, import.rows, import.count);
    task_say(task,
             ngettext("%zu member, with %s %s in credit and as much in debt.",
                      "%zu members, with %s %s in credit and as much in debt.", import.count),
             import.count, amount_decimal(import.credit).text, currency->code);
    if (is_repeat)
        task_say(task, _("This file was imported before, so nothing has changed."));
    else if (is_dry)
        task_say(task, _("Nothing has changed. Run it without --dry-run to make the invitations."));
    else
        task_say(task, _("Send each person their own links, and nobody else's: an invitation is "
                         "worth its balance. \"krog-node status\" shows who remains."));
    return true;
}
