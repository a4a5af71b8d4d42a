#include "practice/actor.h"

#include "base/hex.h"
#include "base/text.h"
#include "core/ledger/link.h"
#include "node/sync/parcel.h"

#include <sodium.h>

enum {
    ACTOR_LIMIT = 10000000,
    REF_BYTES = 8
};

static bool ask(struct desk *desk, struct errand *errand, struct answer *answer,
                struct error *error)
{
    *answer = desk_ask(desk, errand);
    return !answer->error.code || fail_as(error, &answer->error);
}

static bool join(const struct actor *actor, struct desk *desk, struct error *error)
{
    struct errand *errand = errand_new(ERRAND_ADMIT);
    errand->key = *signer_key(actor->signer);
    errand->has_limit = true;
    errand->limit.minor = ACTOR_LIMIT;
    struct answer answer;
    return ask(desk, errand, &answer, error);
}

static struct event *attested_home(struct desk *desk, const struct event *profile_event,
                                   struct error *error)
{
    struct errand *errand = errand_new(ERRAND_ATTEST);
    errand->event = event_copy(profile_event);
    struct answer answer;
    struct profile profile;
    if (!ask(desk, errand, &answer, error) || !profile_from_event(&profile, profile_event))
        return NULL;
    struct home_record home = {desk->pin, profile.key, answer.attestation, profile.words};
    return home_record_to_event(&home, clock_now());
}

static bool publish(struct parcel *parcel, struct desk *desk, struct cancel *cancel,
                    struct error *error)
{
    OWNED(office) *office = ledger_share_office(desk->ledger);
    OWNED(mailbox) *mailbox = mailbox_new(desk->setup->net, true);
    for (size_t i = 0; i < office->relay_count; i++) {
        memset(parcel->held, 0, sizeof parcel->held);
        if (parcel_deliver(parcel, mailbox, &office->relays[i].url, cancel) ||
            parcel_missing(parcel) > 0)
            return fail(error, ERROR_NOT_PUBLISHED);
    }
    return true;
}

static bool take_name(const struct actor *actor, struct desk *desk, struct cancel *cancel,
                      struct error *error)
{
    OWNED(event) *profile =
        profile_to_event(signer_key(actor->signer), actor->part->name, NULL, clock_now());
    OWNED(event) *home = attested_home(desk, profile, error);
    if (!home)
        return false;
    signer_sign_event(actor->signer, profile);
    signer_sign_event(actor->signer, home);
    struct parcel borrowed = {.events = {profile, home}, .count = 2};
    return publish(&borrowed, desk, cancel, error);
}

bool actor_enter(struct actor *actor, struct desk *desk, struct cancel *cancel, struct error *error)
{
    actor->signer = signer_generate(NULL);
    return join(actor, desk, error) && take_name(actor, desk, cancel, error);
}

bool actor_pay(const struct actor *actor, struct desk *desk, const struct link *request,
               struct error *error)
{
    struct salt salt;
    randombytes_buf(salt.bytes, sizeof salt.bytes);
    return desk_pay(desk, actor->signer, request, &salt, error);
}

struct link actor_link(const struct actor *actor, const struct office *office, bool asks)
{
    struct link circle = link_of_office(office, LINK_HINTS_MAX);
    struct link link = link_to_member(&circle, signer_key(actor->signer));
    if (asks && actor->part->price > 0) {
        link.amount.minor = actor->part->price;
        hex_encode(link.ref.text, link.receiver.bytes, REF_BYTES);
        text_copy(link.memo, sizeof link.memo, actor->part->wares);
    }
    return link;
}
