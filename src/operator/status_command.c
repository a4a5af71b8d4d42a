/* The command status. */
#include "operator/commands.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/amount_typed.h"
#include "node/admin/health.h"
#include "node/ledger/books.h"
#include "node/members/invitations.h"
#include "node/members/roll.h"
#include "node/serve/box.h"
#include "node/sync/progress.h"
#include "node/trade/rates.h"

/* Gives whether the node runs. */
static bool show_health(struct task *task)
{
    struct health health;
    health_read(&health, task->home, task->db, task->office);
    const struct bell_answer *process = &health.process;
    json_put_bool(&task->out, "running", process->runs);
    json_put_bool(&task->out, "signing", process->signs);
    json_put_text(&task->out, "trouble", health.trouble_count ? health.troubles[0].message : NULL);
    if (!process->runs)
        task_say(task, _("The node isn't running. Start it with \"krog-node run\"."));
    else if (process->signs)
        task_say(task, _("The node is running."));
    else if (process->trouble.code)
        task_say(task, _("The node is running, but doesn't sign."));
    else
        task_say(task, _("The node is running, and doesn't sign yet."));

    json_open_array(&task->out, "troubles");
    for (size_t i = 0; i < health.trouble_count; i++) {
        json_open_object(&task->out, NULL);
        json_put_text(&task->out, "check", health.troubles[i].check);
        json_put_text(&task->out, "url", health.troubles[i].relay);
        json_put_text(&task->out, "message", health.troubles[i].message);
        json_close_object(&task->out);
        task_say(task, _("Trouble: %s"), health.troubles[i].message);
    }
    json_close_array(&task->out);
    return process->runs;
}

static void show_relay(struct task *task, const struct office_relay *relay,
                       const struct relay_progress *progress)
{
    AUTO_FREE char *keeper = text_safe(relay->operator_name ? relay->operator_name : _("archive"));
    int64_t height = progress->lacking ? progress->lacking - 1 : progress->held[TRACK_BLOCKS];
    json_open_object(&task->out, NULL);
    json_put_text(&task->out, "url", relay->url.text);
    json_put_text(&task->out, "operator", relay->operator_name);
    json_put_int(&task->out, "height", height);
    json_put_text(&task->out, "fault", progress->fault ? fault_name(progress->fault) : NULL);
    json_close_object(&task->out);
    if (progress->lacking)
        task_say(task, _("  %s (%s) lacks block %lld."), relay->url.text, keeper,
                 (long long)progress->lacking);
    else if (progress->fault)
        task_say(task, _("  %s (%s) held block %lld before it failed."), relay->url.text, keeper,
                 (long long)height);
    else
        task_say(task, _("  %s (%s) holds block %lld."), relay->url.text, keeper,
                 (long long)height);
}

static void show_blocks(struct task *task)
{
    const struct office *office = task->office;
    struct relay_progress progress[RELAYS_MAX];
    for (size_t i = 0; i < office->relay_count; i++)
        progress[i] = progress_recall(task->db, &office->relays[i].url);
    int64_t height = books_tip(task->db, NEWEST).height;
    int64_t final = progress_final(office, progress, TRACK_BLOCKS);
    json_put_int(&task->out, "height", height);
    json_put_int(&task->out, "final", final);
    task_say(task, _("Block %lld, final up to %lld."), (long long)height, (long long) final);
    json_open_array(&task->out, "relays");
    for (size_t i = 0; i < office->relay_count; i++)
        show_relay(task, &office->relays[i], &progress[i]);
    json_close_array(&task->out);

    struct archives archives = archives_of(office);
    json_open_array(&task->out, "archives");
    for (size_t i = 0; i < archives.count; i++) {
        struct relay_progress kept = progress_recall(task->db, &archives.urls[i]);
        show_relay(task, &(struct office_relay){.url = archives.urls[i]}, &kept);
    }
    json_close_array(&task->out);
}

static void show_days(struct task *task)
{
    struct day sealed = {db_number(task->db, "SELECT max(day) FROM seals")};
    json_put_text(&task->out, "sealed", sealed.number ? day_text(sealed).text : NULL);
    if (sealed.number)
        task_say(task, _("Sealed up to %s."), day_text(sealed).text);

    struct quote rates = {0};
    rates_recall(task->db, &rates);
    json_put_text(&task->out, "rates", rates.rate_count ? day_text(rates_day(&rates)).text : NULL);
    if (rates.rate_count)
        task_say(task, _("The rates are of %s."), day_text(rates_day(&rates)).text);
}

static void show_members(struct task *task)
{
    size_t members;
    struct amount sum = roll_sum(task->db, &members);
    int64_t waiting = db_number(task->db, "SELECT count(*) FROM applicants");
    json_put_int(&task->out, "members", (int64_t)members);
    json_put_int(&task->out, "pending", waiting);
    json_put_amount(&task->out, "sum", sum);
    task_say(task, _("Members: %zu. Waiting: %lld. All balances sum to %s."), members,
             (long long)waiting, amount_decimal(sum).text);
}

static void show_partners(struct task *task)
{
    struct state state = books_state(task->db);
    json_open_array(&task->out, "partners");
    for (size_t i = 0; i < task->policy.partner_count; i++) {
        const struct partner *partner = &task->policy.partners[i];
        json_open_object(&task->out, NULL);
        task_put_partner(task, partner);
        json_close_object(&task->out);
        task_say(task, _("Partner %s (%s): net sales %s %s, of at most %s either way."),
                 partner->name, scope_hex(&partner->link.pin.id).text,
                 amount_decimal(state_trade(&state, &partner->link.pin.id)).text,
                 task->office->currency.code, amount_decimal(partner->limit).text);
    }
    json_close_array(&task->out);

    size_t open;
    struct open_leg *legs = state_open_legs(&state, &open);
    open_legs_free(legs, open);
    json_put_int(&task->out, "open_legs", (int64_t)open);
    if (open > 0)
        task_say(task,
                 ngettext("%lld payment is on its way to another circle.",
                          "%lld payments are on their way to other circles.", (unsigned long)open),
                 (long long)open);
}

static void show_remaining(struct task *task, const struct invitation *invitation)
{
    struct amount_text amount = amount_decimal((struct amount){llabs(invitation->remaining.minor)});
    json_open_object(&task->out, NULL);
    json_put_text(&task->out, "name", invitation->name);
    json_put_bool(&task->out, "joined", invitation->is_used);
    json_put_amount(&task->out, "remaining", invitation->remaining);
    json_close_object(&task->out);
    if (!invitation->is_used)
        task_say(task, _("%s hasn't joined yet, and has an old balance of %s."), invitation->name,
                 amount_decimal(invitation->remaining).text);
    else if (invitation->remaining.minor < 0)
        task_say(task, _("%s has still to pay %s."), invitation->name, amount.text);
    else
        task_say(task, _("%s has still to be paid %s."), invitation->name, amount.text);
}

static void show_import(struct task *task)
{
    size_t count;
    AUTO_FREE struct invitation *invitations = invitations_recall(task->db, &count);
    json_open_array(&task->out, "remaining");
    for (size_t i = 0; i < count; i++)
        if (invitations[i].is_imported && !invitations[i].is_withdrawn &&
            (!invitations[i].is_used || invitations[i].remaining.minor != 0))
            show_remaining(task, &invitations[i]);
    json_close_array(&task->out);
}

bool task_status(struct task *task, struct error *error)
{
    if (!task_home_has_circle(task) && box_exists(task->home))
        return task_show_box(task, error);
    if (!task_open_circle(task, error))
        return false;
    const struct office *office = task->office;
    json_put_text(&task->out, "circle", digest_hex(&office->pin.id).text);
    json_put_text(&task->out, "name", office->name);
    json_put_text(&task->out, "currency", office->currency.code);
    json_put_text(&task->out, "api", office->api.text);
    json_put_int(&task->out, "witnesses", (int64_t)office->signer_count);
    if (office->signer_count == 1)
        task_say(task, _("%s · %s · one witness · not yet decentralised"), office->name,
                 office->currency.code);
    else
        task_say(task, _("%s · %s · %zu witnesses, of which %zu sign each block"), office->name,
                 office->currency.code, office->signer_count, office->quorum);
    if (!show_health(task))
        task_say(task, _("What follows about the relays is from when it last ran."));
    show_blocks(task);
    task_show_witnesses(task);
    show_days(task);
    show_members(task);
    show_partners(task);
    show_import(task);
    return task_show_box(task, error);
}
