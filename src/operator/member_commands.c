/* The commands pending, members, admit, limit, leave and admission. */
#include "operator/commands.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/nostr/key_text.h"
#include "formats/amount_typed.h"
#include "formats/csv.h"
#include "node/members/invitations.h"
#include "node/members/roll.h"
#include "operator/typed.h"

bool task_pending(struct task *task, struct error *error)
{
    (void)error;
    size_t count;
    AUTO_FREE struct applicant *applicants =
        roll_applicants(task->db, &task->office->pin.id, &count);
    json_open_array(&task->out, "pending");
    for (size_t i = 0; i < count; i++) {
        const struct applicant *applicant = &applicants[i];
        json_open_object(&task->out, NULL);
        json_put_text(&task->out, "key", key_hex(&applicant->key).text);
        json_put_text(&task->out, "code", applicant->code.text);
        json_put_int(&task->out, "asked_at", applicant->asked_at);
        struct invitation brought;
        bool has_brought = roll_brought(task->db, &applicant->key, &brought);
        json_put_text(&task->out, "invited_as", has_brought ? brought.name : NULL);
        json_close_object(&task->out);
        task_say(task, "%s  %s", applicant->code.text, key_hex(&applicant->key).text);
        if (has_brought)
            task_say(
                task,
                brought.is_used
                    ? _("  Brought the invitation for \"%s\", which another key has used.")
                    : _("  Brought an invitation for \"%s\" that has expired or was withdrawn."),
                brought.name);
    }
    json_close_array(&task->out);
    if (count == 0)
        task_say(task, _("Nobody is waiting."));
    else if (office_is_governed(task->office))
        task_say(task, _("A steward lets them in with \"krog heart admit CODE\"."));
    else
        task_say(task, _("Ask each for the code on their screen, then \"krog-node admit CODE\"."));
    return true;
}

static const char *shown_name(const struct member *member)
{
    return member->is_clearing ? _("(clearing member)") : member->name;
}

static void print_as_csv(struct task *task, const struct member *members, size_t count)
{
    static const char *const header[] = {"key", "name", "balance", "limit", "left"};
    SCOPED(csv) csv = {0};
    for (size_t i = 0; i < ARRAY_LEN(header); i++)
        csv_put_text(&csv, header[i]);
    csv_end_row(&csv);
    for (const struct member *member = members; member < members + count; member++) {
        csv_put_text(&csv, key_hex(&member->key).text);
        csv_put_text(&csv, shown_name(member));
        csv_put_amount(&csv, member->line.balance);
        csv_put_amount(&csv, member->line.limit);
        csv_put_text(&csv, member->line.left ? "yes" : "no");
        csv_end_row(&csv);
    }
    task_write(task, &csv.text);
}

static void show_member(struct task *task, const struct member *member)
{
    json_open_object(&task->out, NULL);
    json_put_text(&task->out, "key", key_hex(&member->key).text);
    json_put_text(&task->out, "name", *member->name ? member->name : NULL);
    json_put_amount(&task->out, "balance", member->line.balance);
    json_put_amount(&task->out, "limit", member->line.limit);
    json_put_bool(&task->out, "left", member->line.left);
    json_put_bool(&task->out, "clearing", member->is_clearing);
    json_close_object(&task->out);
    const char *name = shown_name(member);
    task_say(task, "%s %12s %12s%s%s", key_hex(&member->key).text,
             amount_decimal(member->line.balance).text,
             member->line.left ? _("has left") : amount_decimal(member->line.limit).text,
             *name ? "  " : "", name);
}

bool task_members(struct task *task, struct error *error)
{
    bool as_csv;
    if (!typed_format(&as_csv, task, error))
        return false;
    size_t count;
    AUTO_FREE struct member *members = roll_members(task->db, &count);
    if (as_csv) {
        print_as_csv(task, members, count);
        return true;
    }
    if (count == 0)
        task_say(task,
                 _("There are no members yet. Send people the link from \"krog-node link\"."));
    else
        task_say(task, "%-64s %12s %12s  %s", _("Key"), _("Balance"), _("Limit"), _("Name"));
    json_open_array(&task->out, "members");
    for (size_t i = 0; i < count; i++)
        show_member(task, &members[i]);
    json_close_array(&task->out);
    return true;
}

static bool instruct(struct task *task, const struct instruction *instruction, struct error *error)
{
    json_put_text(&task->out, "key", key_hex(&instruction->key).text);
    if (instruction->has_limit)
        json_put_amount(&task->out, "limit", instruction->limit);
    return task_instruct(task, instruction, error);
}

static bool check_no_debt(struct task *task, const struct key *applicant, struct error *error)
{
    struct invitation brought;
    return task->setup.force || !roll_brought(task->db, applicant, &brought) || brought.is_used ||
           brought.remaining.minor >= 0 ||
           failf(
               error, ERROR_DECLINED,
               _("They brought a dead invitation for \"%s\", and would join without its debt. Send "
                 "them a link that works (see \"krog-node invitations\"), or add --force."),
               brought.name);
}

bool task_admit(struct task *task, struct error *error)
{
    struct instruction admit = {.type = ERRAND_ADMIT, .has_limit = task_flag(task, "limit")};
    if (!typed_limit(&admit.limit, task_option(task, "limit"), &task->office->currency, error) ||
        !roll_find_applicant(task->db, &task->office->pin.id, task->line.arguments[0], &admit.key,
                             error) ||
        !check_no_debt(task, &admit.key, error) || !instruct(task, &admit, error))
        return false;
    task_say(task, _("%s is a member."), key_fingerprint(&admit.key).text);
    return true;
}

static bool read_member(struct key *key, const char *typed, struct error *error)
{
    if (key_is_meant(typed))
        return key_from_typed(key, typed, error);
    return failf(error, ERROR_BAD_KEY, _("That isn't a key. \"krog-node members\" lists them."));
}

bool task_limit(struct task *task, struct error *error)
{
    const struct currency *currency = &task->office->currency;
    struct instruction limit = {.type = ERRAND_LIMIT, .has_limit = true};
    if (!read_member(&limit.key, task->line.arguments[0], error) ||
        !typed_limit(&limit.limit, task->line.arguments[1], currency, error) ||
        !instruct(task, &limit, error))
        return false;
    task_say(task, _("%s may owe up to %s %s."), key_fingerprint(&limit.key).text,
             amount_decimal(limit.limit).text, currency->code);
    return true;
}

bool task_leave(struct task *task, struct error *error)
{
    struct instruction leave = {.type = ERRAND_LEAVE};
    if (!read_member(&leave.key, task->line.arguments[0], error) || !instruct(task, &leave, error))
        return false;
    task_say(task, _("%s has left."), key_fingerprint(&leave.key).text);
    return true;
}

static void set_admission(struct policy *policy, const void *context)
{
    const struct policy *wanted = context;
    policy->open = wanted->open;
    policy->limit = wanted->limit;
}

bool task_admission(struct task *task, struct error *error)
{
    const struct currency *currency = &task->office->currency;
    if (task_flag(task, "open") && task_flag(task, "closed"))
        return failf(error, ERROR_USAGE, _("Give --open or --closed, not both."));
    struct policy wanted = {
        .open = task_flag(task, "open") || (task->policy.open && !task_flag(task, "closed")),
        .limit = task->policy.limit,
    };
    if (!typed_limit(&wanted.limit, task_option(task, "limit"), currency, error))
        return false;
    if ((wanted.open != task->policy.open || wanted.limit.minor != task->policy.limit.minor) &&
        !policy_change(&task->policy, task->home, task->db, set_admission, &wanted, error))
        return false;

    json_put_bool(&task->out, "open", wanted.open);
    json_put_amount(&task->out, "limit", wanted.limit);
    task_say(
        task,
        wanted.open
            ? _("Whoever asks is admitted, with a limit of 0. Those you invite or admit get %s %s.")
            : _("Applicants wait until you admit them, with a limit of %s %s."),
        amount_decimal(wanted.limit).text, currency->code);
    return true;
}
