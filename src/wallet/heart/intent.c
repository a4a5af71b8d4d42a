#include "wallet/heart/intent.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "keys/signer.h"
#include "wallet/heart/invitations.h"
#include "wallet/heart/labels.h"
#include "wallet/heart/phrases.h"
#include "wallet/heart/repeats.h"
#include "wallet/pay/plan.h"
#include "wallet/pay/signing_log.h"

enum {
    CARRIED_ACT_LIFE_S = SECONDS_PER_HOUR /* of a payment or a leaving */
};

void intent_clear(struct intent *intent)
{
    summary_clear(&intent->review);
    *intent = (struct intent){0};
}

/* The act as it would be signed now, with its id. */
static bool date_act(struct act *act, const struct intent *intent, const struct heart *heart,
                     int64_t life_s, struct error *error)
{
    *act = intent->act;
    if (act->created_at == 0) {
        act->created_at = max_int64(dating_now((struct dating){intent->node_epoch_ms}), heart->at);
        act->created_at = max_int64(act->created_at, heart_last_act(&heart->state, &act->author));
    }
    struct heart_proposal proposal;
    if (act->type == ACT_VOTE && heart_proposal(&proposal, &heart->state, &act->subject) &&
        proposal_vote(&proposal, &act->author))
        act->created_at =
            max_int64(act->created_at, proposal_vote(&proposal, &act->author)->created_at + 1);
    if (act->type == ACT_PROJECT_PAY || act->type == ACT_LEAVE)
        act->expires = act->created_at + life_s;
    if (act->type == ACT_INVITE)
        act->until = act->created_at + intent->life_s;
    for (;; act->created_at++) {
        OWNED(event) *event = act_to_event(act);
        struct act written;
        if (!act_from_event(&written, event))
            return refusal_check(REFUSAL_MALFORMED, error);
        /* The same words in the same second would be the same act. */
        act->id = written.id;
        if (intent->act.created_at > 0 || state_act_height(&heart->state, &act->id) == 0)
            return true;
    }
}

static bool check_signer(struct wallet *wallet, const struct heart *heart, enum act_type type,
                         struct patience patience, struct error *error)
{
    if (type == ACT_LEAVE)
        return true;
    if (!heart_governs(heart))
        return refusal_check(REFUSAL_NOT_GOVERNED, error);
    if (type != ACT_PROJECT)
        return type < ACT_ADMIT || heart_has_steward(heart, &wallet->key) ||
               refusal_check(REFUSAL_NOT_STEWARD, error);
    struct balance own = wallet_balance(wallet, patience);
    if (!balance_is_present(&own))
        return fail_as(error, &own.why);
    return balance_is_members(&own) || fail(error, ERROR_NOT_MEMBER);
}

/* What the form has found out comes after what the act says. */
static void write_review(struct intent *intent, struct wallet *wallet, const struct heart *heart,
                         const struct act *act)
{
    SCOPED(summary) found = intent->review;
    struct summary *review = &intent->review;
    *review = (struct summary){0};
    struct heart_proposal subject;
    bool has_subject = heart_proposal(&subject, &heart->state, &act->subject);
    summary_add_act(review, wallet, act, has_subject ? &subject.act : NULL);
    if (act->type == ACT_PROJECT)
        summary_add(review, TONE_FIGURE, _("Title"), "%s", intent->text);
    else if (*intent->text)
        summary_add(review, TONE_FACT, _("For"), _("%s; this name stays in this home"),
                    intent->text);
    struct heart_project project;
    if (heart_project(&project, &heart->state, &act->subject))
        summary_add(review, TONE_FACT, _("It holds"), "%s",
                    form_money(wallet, project_balance(&project)).text);
    else if (has_subject)
        summary_add(review, TONE_FACT, _("Status"), "%s",
                    proposal_standing(&subject, heart->state.office, act->created_at).text);
    for (size_t i = 0; i < found.count; i++)
        summary_add(review, found.lines[i].tone, found.lines[i].label, "%s", found.lines[i].text);
    summary_add_effect(review, heart->state.office, act);
    summary_add(review, TONE_ASIDE, NULL, "%s", _("Once it is sent, this is public for ever."));
}

bool intent_read(struct intent *intent, struct event_list *earlier, struct wallet *wallet,
                 const struct form *form, const char *const *values, struct patience patience,
                 struct error *error)
{
    if (!wallet_is_ready(wallet, error) || !(wallet->net || fail(error, ERROR_OFFLINE)))
        return false;
    for (size_t i = 0; i < FORM_FIELDS_MAX; i++)
        if (form->fields[i].label && !form->fields[i].is_optional && !values[i])
            return failf(error, ERROR_USAGE, _("This is still needed: %s."),
                         _(form->fields[i].label));
    SCOPED(heart) heart = heart_read(wallet, patience);
    if (!heart.is_complete)
        return fail_as(error, &heart.why);
    intent->act =
        (struct act){.type = form->type, .circle = wallet->link.pin.id, .author = wallet->key};
    struct dating dating = {0};
    if (!check_signer(wallet, &heart, form->type, patience, error) ||
        !form->read(&(struct form_input){intent, wallet, &heart, values, patience}, error))
        return false;
    /* A wrong date only gets the others refused, and a stalled circle has no node to ask. */
    if (!dating_learn(&dating, wallet->own_reader, &wallet->key, patience, error) &&
        (error->code == ERROR_CANCELLED || form->type == ACT_PROJECT_PAY ||
         form->type == ACT_LEAVE))
        return false;
    intent->node_epoch_ms = dating.node_epoch_ms;

    struct act act;
    if (!repeats_settle(intent, wallet, &heart, patience, error) ||
        !date_act(&act, intent, &heart, NOTE_LIFE_S, error) ||
        !repeats_check(earlier, intent, wallet, &heart, error))
        return false;
    int64_t now = max_int64(dating_now(dating), heart.at);
    if (earlier->count == 0 && !refusal_check(heart_try(&heart.state, &act, now), error))
        return false;
    write_review(intent, wallet, &heart, &act);
    return db_check(wallet->db, error);
}

bool intent_write(struct event_list *events, const struct intent *intent, struct wallet *wallet,
                  bool is_carried, struct error *error)
{
    SCOPED(heart) heart = heart_recall(wallet);
    struct act act;
    if (!date_act(&act, intent, &heart, is_carried ? CARRIED_ACT_LIFE_S : NOTE_LIFE_S, error))
        return false;
    event_list_add(events, act_to_event(&act));
    if (act.type == ACT_INVITE) {
        db_begin(wallet->db, DB_DURABLE);
        invitation_keep(wallet, &intent->token, intent->text);
        return db_commit(wallet->db, error);
    }
    if (act.type != ACT_PROJECT)
        return true;
    struct event *title =
        title_to_event(&act.circle, &act.id, &act.author, intent->text, act.created_at, error);
    if (title)
        event_list_add(events, title);
    return title != NULL;
}

bool intent_sign(struct event_list *events, const struct intent *intent, struct wallet *wallet,
                 const struct signer *signer, struct error *error)
{
    struct allowance allowance = signing_log_begin(wallet);
    SCOPED(heart) heart = heart_recall(wallet);
    bool is_clear = repeats_check(events, intent, wallet, &heart, error);
    if (!is_clear || events->count > 0) {
        db_rollback(wallet->db);
        return is_clear;
    }
    SCOPED(event_list) written = {0};
    if (!intent_write(&written, intent, wallet, false, error)) {
        db_rollback(wallet->db);
        return false;
    }
    signer_sign_events(signer, &written);
    signing_log_add(wallet, written.items[0]);
    repeats_record(wallet, &written);
    if (!signing_log_commit(wallet, allowance, error))
        return false;
    *events = written;
    written = (struct event_list){0};
    return true;
}
