/* The acts of wallet/heart/forms.h, with the key on a signing box. */
#include "wallet/airgap/signable.h"

#include "base/i18n.h"
#include "wallet/airgap/signed_file.h"
#include "wallet/airgap/unsigned_file.h"
#include "wallet/heart/intent.h"
#include "wallet/heart/phrases.h"
#include "wallet/heart/recoveries.h"
#include "wallet/history/receipts.h"
#include "wallet/pay/signing_log.h"
#include "wallet/text/moment.h"

static enum recognition recognise_act(const struct event_list *events, const struct pin *own)
{
    struct act act;
    if (events->count == 0 || !act_from_event(&act, events->items[0]) || !form_of(act.type) ||
        events->count != (act.type == ACT_PROJECT ? 2 : 1) ||
        (events->count == 2 && events->items[1]->kind != KIND_APPLICATION_DATA))
        return OTHER_KIND;
    return digest_equal(&act.circle, &own->id) ? FOR_OWN_CIRCLE : FOR_OTHER_CIRCLE;
}

bool prepare_act(struct carried *carried, const struct intent *intent, struct wallet *wallet,
                 struct error *error)
{
    struct reader *reader = wallet_reader(wallet, error);
    struct event *unbooked = recovery_event(wallet, &intent->act.subject);
    if (unbooked)
        event_list_add(&carried->signed_events, unbooked);
    /* An act names its subject by id alone, so the file brings the block that says what that is. */
    return reader && intent_write(&carried->unsigned_events, intent, wallet, true, error) &&
           lineage_recall(&carried_add_circle(carried)->lineage, reader,
                          intent->subject_height > 0 ? intent->subject_height
                                                     : reader_office(reader)->height,
                          error);
}

static bool check_title(struct unsigned_file *file, const struct act *act, struct error *error)
{
    const struct event *given = file->carried.unsigned_events.items[1];
    const char *text = tags_text(event_tags(given), "title");
    if (!check_same(
            given,
            text ? title_to_event(&act->circle, &act->id, &act->author, text, act->created_at, NULL)
                 : NULL,
            error))
        return false;
    summary_add(&file->summary, TONE_FIGURE, _("Title"), "%s", text);
    return true;
}

static bool check_payment(struct unsigned_file *file, struct wallet *wallet, const struct act *act,
                          struct error *error)
{
    struct note like = {.receiver = act->member,
                        .amount = act->amount,
                        .salt = act->salt,
                        .created_at = act->created_at};
    summary_add(&file->summary, TONE_FACT, _("Key"), "%s", key_hex(&act->member).text);
    if (signing_log_repeat(wallet, &like) == REPEAT_LOOK_ALIKE)
        summary_add(&file->summary, TONE_WARNING, NULL,
                    _("This box has lately signed the same amount to the same member. Both would "
                      "be paid."));
    return signing_log_try(wallet, &file->carried.unsigned_events, &file->cap_used, error);
}

static bool find_subject(struct act *subject, const struct unsigned_file *file,
                         struct wallet *wallet, const struct digest *id)
{
    const struct event_list *cited = &file->carried.signed_events;
    if (cited->count == 0)
        return booked_act(wallet->own_reader, file->batch.payer.height, id, subject) &&
               act_is_proposal(subject->type);
    return act_from_event(subject, cited->items[0]) && digest_equal(&subject->id, id) &&
           subject->type == ACT_RECOVERY;
}

static bool check_act(struct unsigned_file *file, struct wallet *wallet, struct error *error)
{
    const struct event *event = file->carried.unsigned_events.items[0];
    struct act act;
    struct act subject;
    if (!act_from_event(&act, event) || !moment_is_showable(act.expires) ||
        !moment_is_showable(act.until))
        return check_same(event, NULL, error);
    bool has_subject = tags_one(event_tags(event), "e") != NULL;
    if (has_subject && !find_subject(&subject, file, wallet, &act.subject))
        return check_same(event, NULL, error);
    summary_add_act(&file->summary, wallet, &act, has_subject ? &subject : NULL);
    if (!check_same(event, act_to_event(&act), error) ||
        (act.type == ACT_PROJECT && !check_title(file, &act, error)) ||
        (act.type == ACT_PROJECT_PAY && !check_payment(file, wallet, &act, error)))
        return false;
    if (act.expires > 0)
        summary_add(&file->summary, TONE_FACT, _("Send by"), "%s", moment_phrase(act.expires).text);
    summary_add_effect(&file->summary, file->batch.circles[0].to, &act);
    return true;
}

static bool send_act(struct signed_file *file, struct wallet *wallet, struct patience patience,
                     struct error *error)
{
    return act_send(&file->act, wallet, &file->events, patience, error);
}

const struct signable signable_act = {
    .recognise = recognise_act,
    .check = check_act,
    .send = send_act,
    .to_send = N_("A signed act"),
};
