/* The commands heart appoint and heart circle-key, and what a Heart takes from the others. */
#include "operator/commands.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/nostr/key_text.h"
#include "core/rules/heart.h"
#include "node/members/roll.h"

enum {
    KEY_START_MIN = 4
};

static const struct {
    const char *command;
    const char *instead;
} handed_over[] = {
    {"admit", "admit KEY|CODE"},
    {"limit", "propose limit KEY AMOUNT"},
    {"leave", "propose close KEY"},
    {"admission", "propose set NAME VALUE"},
    {"invite", "invite"},
    {"import", "invite"},
    {"correct", "invite"},
    {"withdraw", "withdraw"},
    {"relay add", "propose relay add URL=OPERATOR"},
    {"relay remove", "propose relay remove URL"},
    {"api", "propose api URL"},
    {"partner add", "propose partner LINK AMOUNT"},
    {"partner remove", "propose partner remove LINK"},
};

/* A partner keeps the name that the operator knew it by. */
static void show_ledger_as_policy(struct task *task)
{
    struct policy terms = {.open = task->office->params.open,
                           .allow_local = task->policy.allow_local,
                           .limit = task->office->params.member_limit};
    struct state state = books_state(task->db);
    size_t count;
    AUTO_FREE struct partnership *partners = heart_partners(&state, &count);
    for (size_t i = 0; i < count; i++) {
        const struct digest *circle = &partners[i].link.pin.id;
        const struct partner *known = policy_partner(&task->policy, circle);
        AUTO_FREE char *name = xstrdup(known ? known->name : scope_hex(circle).text);
        policy_add_partner(&terms,
                           &(struct partner){partners[i].link, name,
                                             known ? known->currency : (struct currency){""},
                                             partners[i].limit});
    }
    policy_clear(&task->policy);
    task->policy = terms;
}

bool task_heed_heart(struct task *task, struct error *error)
{
    if (!office_is_governed(task->office))
        return true;
    show_ledger_as_policy(task);
    const char *name = task->kind->syntax.name;
    if (text_equal(name, "admission") && !task_flag(task, "open") && !task_flag(task, "closed") &&
        !task_flag(task, "limit"))
        return true;
    for (size_t i = 0; i < ARRAY_LEN(handed_over); i++)
        if (text_equal(name, handed_over[i].command))
            return failf(error, ERROR_DECLINED,
                         _("This circle's Heart decides that. Ask a steward to run \"krog heart "
                           "%s\"."),
                         handed_over[i].instead);
    return true;
}

/* A key, or the name or the start of the key of exactly one member. */
static bool find_member(const struct member *members, size_t count, const char *typed,
                        struct key *key, struct error *error)
{
    if (key_is_meant(typed) && key_from_typed(key, typed, NULL))
        return true;
    AUTO_FREE char *wanted = text_folded(typed);
    size_t matches = 0;
    for (const struct member *member = members; member < members + count; member++) {
        AUTO_FREE char *name = text_folded(member->name);
        bool starts_key =
            strlen(wanted) >= KEY_START_MIN && text_starts_with(member->line.account.name, wanted);
        if (!member->line.left && (starts_key || (*name && text_equal(name, wanted)))) {
            *key = member->key;
            matches++;
        }
    }
    /* What was typed isn't repeated, since it may be a secret key. */
    return matches == 1 || failf(error, ERROR_BAD_KEY,
                                 _("Each steward must be a key, or fit exactly one member. "
                                   "\"krog-node members\" lists them."));
}

static bool read_appointment(struct appointment *appointment, struct task *task,
                             struct error *error)
{
    struct stewards *stewards = &appointment->stewards;
    size_t count;
    AUTO_FREE struct member *members = roll_members(task->db, &count);
    for (size_t i = 0; i < task->line.argument_count; i++) {
        struct key key;
        if (!find_member(members, count, task->line.arguments[i], &key, error))
            return false;
        if (stewards_have(stewards, &key))
            return failf(error, ERROR_USAGE, _("%s is named twice."), key_fingerprint(&key).text);
        stewards->keys[stewards->count++] = key;
    }
    int64_t required = 0;
    if (text_to_int(task_option(task, "required"), STEWARDS_MAX, &required))
        stewards->required = (size_t)required;
    if (!stewards_can_decide(stewards))
        return failf(error, ERROR_USAGE,
                     _("Give --required with the votes that decide: from %zu to %zu."),
                     (stewards->count / 2) + 1, stewards->count);

    const struct param_rule *notice = param_rule(PARAM_CHANGE_NOTICE);
    if (task_flag(task, "notice") &&
        !(text_to_int(task_option(task, "notice"), notice->most, &appointment->notice_s) &&
          appointment->notice_s >= notice->least))
        return failf(error, ERROR_USAGE, _("--notice is a number of seconds, from %lld to %lld."),
                     (long long)notice->least, (long long)notice->most);
    return true;
}

bool task_heart_appoint(struct task *task, struct error *error)
{
    struct appointment appointment = {.notice_s = CHANGE_NOTICE_DEFAULT_S,
                                      .writes_off = task->setup.force};
    const struct stewards *stewards = &appointment.stewards;
    struct instruction instruction = {.type = ERRAND_APPOINT, .appointment = &appointment};
    if (!read_appointment(&appointment, task, error) || !task_instruct(task, &instruction, error))
        return false;
    OWNED(office) *office = books_office(task->db, error);
    if (!office)
        return false;

    json_open_array(&task->out, "stewards");
    for (size_t i = 0; i < stewards->count; i++)
        json_put_text(&task->out, NULL, key_hex(&stewards->keys[i]).text);
    json_close_array(&task->out);
    json_put_int(&task->out, "required", (int64_t)stewards->required);
    json_put_params(&task->out, "params", office->params);
    task_say(task, _("%s has a Heart, in which %zu of %zu decide. They start with \"krog heart\"."),
             office->name, stewards->required, stewards->count);
    if (office->params.change_notice_s < CHANGE_NOTICE_DEFAULT_S)
        fprintf(stderr, "krog-node: %s\n",
                _("The notice is shorter than the usual 72 hours, so a member may not see a "
                  "decision in time to object."));
    if (stewards->required == stewards->count)
        fprintf(stderr, "krog-node: %s\n",
                _("Every steward must agree, so one lost key would stop all decisions. They should "
                  "add another steward soon."));
    return true;
}

bool task_heart_circle_key(struct task *task, struct error *error)
{
    if (!office_is_governed(task->office))
        return failf(error, ERROR_DECLINED,
                     _("Only a Heart can change the circle key. See \"krog-node heart appoint\"."));
    OWNED(signer) *signer = keyset_make_circle_key(task->home, error);
    if (!signer)
        return false;
    const struct key *key = signer_key(signer);
    int64_t now = clock_now();
    struct digest message = act_pop_message(&task->office->pin.id, key, now);
    struct signature proof = signer_sign(signer, &message);
    AUTO_FREE char *offer =
        xasprintf("%s:%lld:%s", key_hex(key).text, (long long)now, signature_hex(&proof).text);
    json_put_text(&task->out, "key", key_hex(key).text);
    json_put_int(&task->out, "created_at", now);
    json_put_text(&task->out, "pop", signature_hex(&proof).text);
    json_put_text(&task->out, "offer", offer);
    task_say(task,
             _("Made a new circle key. Back up %s/keys again, and have a steward run this before "
               "they sign anything else:"),
             task->home->path);
    task_say(task, "\nkrog heart propose circle-key %s", offer);
    return true;
}
