/* Asking to join, and taking a name, with the key on a signing box. */
#include "wallet/airgap/signable.h"

#include "base/i18n.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "core/ledger/act.h"
#include "core/nostr/profile.h"
#include "wallet/airgap/signed_file.h"
#include "wallet/airgap/unsigned_file.h"
#include "wallet/home/dating.h"
#include "wallet/people/members.h"
#include "wallet/people/naming.h"

static enum recognition recognise_join(const struct event_list *events, const struct pin *own)
{
    return events->count == 1 && act_is_join(events->items[0], &own->id) ? FOR_OWN_CIRCLE
                                                                         : OTHER_KIND;
}

static bool draft_join(struct event_list *events, struct wallet *wallet, const char *typed,
                       struct patience patience, struct error *error)
{
    (void)typed;
    struct reader *reader = wallet_reader(wallet, error);
    struct dating dating;
    if (!reader || !circle_office(reader, patience, error) ||
        !dating_learn(&dating, reader, &wallet->key, patience, error))
        return false;
    event_list_add(events, membership_act(wallet, membership_opening(wallet), dating_now(dating)));
    return true;
}

/* The box needn't know the invitation. The review shows the opening balance that it brings. */
static bool check_join(struct unsigned_file *file, struct wallet *wallet, struct error *error)
{
    (void)wallet;
    const struct event *event = file->carried.unsigned_events.items[0];
    struct act act;
    if (!act_from_event(&act, event))
        return check_same(event, NULL, error);
    file->summary.title = xstrdup(_("Ask to join the circle"));
    if (act.replaces)
        summary_add(&file->summary, TONE_FIGURE, _("In the place of"), "%s",
                    key_hex(&act.member).text);
    if (act.reference > 0)
        summary_add(&file->summary, TONE_FACT, _("Reference"), "%s",
                    scope_hex(&act.link.pin.id).text);
    if (act.opening.minor != 0)
        summary_add(&file->summary, TONE_FIGURE, _("Opening balance"), "%s",
                    phrase_money(act.opening, &file->batch.circles[0].to->currency).text);
    return check_same(event, act_to_event(&act), error);
}

static bool send_join(struct signed_file *file, struct wallet *wallet, struct patience patience,
                      struct error *error)
{
    return membership_send(wallet, file->events.items[0], patience, &file->membership, error);
}

const struct signable signable_join = {
    .recognise = recognise_join,
    .check = check_join,
    .draft = draft_join,
    .to_prepare = N_("Prepare a request to join"),
    .send = send_join,
    .to_send = N_("A signed request to join"),
};

static enum recognition recognise_name(const struct event_list *events, const struct pin *own)
{
    struct home_record home;
    if (events->count != 2 || events->items[0]->kind != KIND_PROFILE ||
        !home_record_from_event(&home, events->items[1]))
        return OTHER_KIND;
    return pin_equal(&home.pin, own) ? FOR_OWN_CIRCLE : FOR_OTHER_CIRCLE;
}

/* The profile's other fields are the owner's, so the review shows them all. */
static bool check_name(struct unsigned_file *file, struct wallet *wallet, struct error *error)
{
    const struct event *event = file->carried.unsigned_events.items[0];
    const struct event *given = file->carried.unsigned_events.items[1];
    struct profile profile;
    struct home_record home;
    if (!profile_from_event(&profile, event) || !home_record_from_event(&home, given))
        return check_same(event, NULL, error);
    file->summary.title = xasprintf(_("Take the public name %s"), profile.name);
    summary_add(&file->summary, TONE_FACT, _("Profile"), "%s", event->content);
    if (event->tag_count > 0) {
        SCOPED(buf) tags = {0};
        json_put_tags(&tags, NULL, event_tags(event));
        summary_add(&file->summary, TONE_FACT, _("Its tags"), "%s", buf_text(&tags));
    }
    home.words = profile.words;
    bool is_attested = members_vouched_for(wallet->own_reader, &home);
    return check_same(given, is_attested ? home_record_to_event(&home, given->created_at) : NULL,
                      error);
}

static bool send_name(struct signed_file *file, struct wallet *wallet, struct patience patience,
                      struct error *error)
{
    return naming_publish(&file->events, wallet, patience, error);
}

const struct signable signable_name = {
    .recognise = recognise_name,
    .check = check_name,
    .draft = naming_draft,
    .asks = N_("Public name"),
    .to_prepare = N_("Prepare a name"),
    .send = send_name,
    .to_send = N_("A signed name"),
    .was_sent = N_("Your name is published."),
};
