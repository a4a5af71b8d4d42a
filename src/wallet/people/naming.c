#include "wallet/people/naming.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "keys/signer.h"
#include "reader/ask/call.h"
#include "wallet/home/dating.h"
#include "wallet/people/members.h"
#include "wallet/people/name_forms.h"
#include "wallet/people/people.h"

#include <string.h>

enum {
    READ_BACKS = 5,
    FIRST_PAUSE_MS = 100,
    LONGEST_PAUSE_MS = 1000
};

const char *naming_caution(void)
{
    return _("Your name is public: anyone can then see whose balance and payments these are.");
}

static bool check_name(const char *name, struct error *error)
{
    struct words words = {0};
    words_add(&words, name);
    if (strlen(name) >= PROFILE_NAME_SIZE)
        return failf(error, ERROR_BAD_NAME, _("A name has at most %d bytes. Shorten it."),
                     PROFILE_NAME_SIZE - 1);
    return words.count > 0 ||
           failf(error, ERROR_BAD_NAME, _("A name needs a letter or a digit to be found by."));
}

static bool ask_attestation(struct reader *reader, const struct event *profile,
                            struct patience patience, struct home_record *home, struct error *error)
{
    struct api_request request = {.call = API_ATTEST, .event = profile};
    SCOPED(api_answer) answer = {0};
    if (!call_node(reader, &request, patience_within(patience, STEP_MS), &answer, error))
        return false;
    if (answer.type == ANSWER_REFUSAL)
        return fail(error, answer.refusal);
    home->attestation = answer.attestation;
    /* The witnesses may have changed since this home last looked. */
    if (answer.type == ANSWER_ATTESTATION && !members_vouched_for(reader, home) &&
        !reader_discover(reader, patience, error))
        return false;
    return members_vouched_for(reader, home) || fail(error, ERROR_BAD_ANSWER);
}

/* A relay replaces an event only with one of a later second, whatever that one was for. */
static int64_t later_than_homes(const struct event_list *old, int64_t now)
{
    for (size_t i = 0; i < old->count; i++)
        if (old->items[i]->kind == KIND_HOME)
            now = max_int64(now, old->items[i]->created_at + 1);
    return now;
}

static bool check_about(const char *about, const struct key *own, struct error *error)
{
    return (strlen(about) < PROFILE_ABOUT_SIZE ||
            failf(error, ERROR_TOO_LARGE, _("%s: at most %zu bytes fit. Shorten it."),
                  _("Description"), (size_t)PROFILE_ABOUT_SIZE - 1)) &&
           text_keeps_secrets(about, own, error);
}

bool naming_draft(struct event_list *events, struct wallet *wallet, const char *name,
                  struct patience patience, struct error *error)
{
    return naming_describe(events, wallet, name, NULL, patience, error);
}

bool naming_describe(struct event_list *events, struct wallet *wallet, const char *name,
                     const char *about, struct patience patience, struct error *error)
{
    AUTO_FREE char *description = name_tidied(about ? about : "");
    AUTO_FREE char *tidy = name_tidied(name);
    if (!check_name(tidy, error) || !wallet_is_ready(wallet, error) ||
        !text_keeps_secrets(tidy, &wallet->key, error) ||
        !check_about(description, &wallet->key, error))
        return false;
    struct reader *reader = wallet_reader(wallet, error);
    SCOPED(event_list) old = {0};
    struct dating dating;
    if (!reader || !reader_discover(reader, patience, error) ||
        !dating_learn(&dating, reader, &wallet->key, patience, error) ||
        !members_fetch_events(reader, &wallet->key, 1, patience, &old, error))
        return false;

    int64_t now = dating_now(dating);
    const struct event *old_profile = members_newest(reader, &old, &wallet->key, KIND_PROFILE);
    OWNED(event) *named = profile_to_event(&wallet->key, tidy, old_profile, now);
    struct event *drafted = about ? profile_described(named, description) : TAKE(named);
    event_list_add(events, drafted);
    struct profile profile;
    if (!profile_from_event(&profile, drafted))
        return failf(error, ERROR_TOO_LARGE,
                     _("Your Nostr profile is too large. Shorten it where you wrote it."));
    struct home_record home = {
        .pin = wallet->link.pin, .member = wallet->key, .words = profile.words};
    if (!ask_attestation(reader, drafted, patience, &home, error))
        return false;
    event_list_add(events, home_record_to_event(&home, later_than_homes(&old, now)));
    return true;
}

static bool is_newest(struct reader *reader, const struct event_list *events,
                      const struct event *event)
{
    const struct event *newest =
        members_newest(reader, events, &event->author, (enum kind)event->kind);
    return newest && digest_equal(&newest->id, &event->id);
}

/* An OK proves nothing, and a relay may serve an event a moment after it has accepted it. */
static bool read_back(const struct event_list *naming, struct wallet *wallet, struct reader *reader,
                      struct patience patience, struct error *error)
{
    for (size_t tries = 1; tries <= READ_BACKS; tries++) {
        SCOPED(event_list) events = {0};
        if (!members_fetch_events(reader, &wallet->key, 1, patience, &events, error))
            return false;
        if (is_newest(reader, &events, naming->items[0]) &&
            is_newest(reader, &events, naming->items[1]))
            return members_store(wallet, reader, &wallet->key, 1, &events, error);
        if (!patience_sleep(patience, backoff_ms(tries, FIRST_PAUSE_MS, LONGEST_PAUSE_MS)))
            break;
    }
    return failf(error, ERROR_NOT_PUBLISHED,
                 _("The relays don't show the new name, or hold a newer one. Set it again."));
}

bool naming_publish(const struct event_list *naming, struct wallet *wallet,
                    struct patience patience, struct error *error)
{
    struct reader *reader = wallet_reader(wallet, error);
    return reader && circle_office(reader, patience, error) &&
           relays_publish(reader, naming->items[0], patience, NULL, error) &&
           relays_publish(reader, naming->items[1], patience, NULL, error) &&
           read_back(naming, wallet, reader, patience, error);
}

const char *naming_suggested(struct wallet *wallet)
{
    bool is_named = *person_recall(wallet, &wallet->link.pin.id, &wallet->key).attested;
    return wallet->link.has_invite && !is_named ? wallet->link.invite.name : "";
}
