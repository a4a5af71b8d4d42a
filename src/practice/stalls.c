#include "practice/stalls.h"

#include "base/hex.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/wire/letter.h"
#include "core/wire/listing.h"
#include "keys/wrap.h"
#include "node/admin/signposting.h"

enum {
    REF_BYTES = 8,
    LISTED_APART_S = 5 * SECONDS_PER_HOUR
};

/* `owner` is how a part's name starts. A want has no price. */
static const struct ware {
    const char *owner;
    const char *title;
    const char *text;
    const char *category;
    int64_t price;
    enum price_unit per;
} wares[] = {
    {"Bor", N_("Bike repair"), N_("Brakes, gears and flat tyres. Write, and I'll send a bill."),
     N_("repairs"), 1500, PER_ITEM},
    {"Bakery", N_("Sourdough bread"), N_("A kilo, baked on Tuesdays and Fridays."), N_("food"), 350,
     PER_ITEM},
    {"Ana", N_("Guitar lessons"), N_("For beginners of any age. I have a spare guitar."),
     N_("lessons"), 1200, PER_HOUR},
    {"Ana", N_("A lift to town"), N_("On Saturday mornings, there and back."), N_("transport"), 0,
     PER_ITEM},
    {"Bor", N_("Firewood"), N_("Dry beech, a cubic metre, brought to your door."), N_("home"), 4000,
     PER_ITEM},
    {"Bakery", N_("Walnut cake"), N_("For twelve. Order two days ahead."), N_("food"), 1800,
     PER_ITEM},
    {"Bakery", N_("Apples"), N_("Any kind, for our pies. We can pick them."), N_("food"), 0,
     PER_ITEM},
    {"Bor", N_("Trailer for hire"), N_("It carries 750 kg."), N_("transport"), 800, PER_DAY},
    {"Bike Shop", N_("New tyre"), N_("Fitted while you wait."), N_("repairs"), 2000, PER_ITEM},
    {"Mia", N_("Room by the sea"), N_("Two beds, and breakfast."), N_("home"), 3000, PER_DAY},
};

struct stalls {
    struct cast *cast;
    const struct office *office;
    const struct actor *actors;
    size_t actor_count;
    struct mailbox *mailbox;
};

static void publish(const struct stalls *stalls, const struct event *event)
{
    for (size_t i = 0; i < stalls->office->relay_count; i++)
        net_publish(stalls->mailbox, &stalls->office->relays[i].url, event);
}

static void list_ware(const struct stalls *stalls, const struct actor *actor, size_t index)
{
    const struct ware *ware = &wares[index];
    int64_t at = clock_now() - (int64_t)index * LISTED_APART_S;
    struct listing listing = {
        .author = *signer_key(actor->signer),
        .circle = stalls->office->pin.id,
        .is_want = ware->price == 0,
        .category_count = 1,
        .has_price = ware->price > 0,
        .price = {ware->price},
        .currency = stalls->office->currency,
        .per = ware->per,
        .published_at = at,
        .created_at = at,
        .expires = at + LISTING_LIFE_S,
    };
    text_copy(listing.id, sizeof listing.id, tag_number((int64_t)index).text);
    text_copy(listing.title, sizeof listing.title, _(ware->title));
    text_copy(listing.text, sizeof listing.text, _(ware->text));
    text_copy(listing.categories[0], CATEGORY_SIZE, _(ware->category));
    OWNED(event) *event = listing_to_event(&listing);
    signer_sign_event(actor->signer, event);
    publish(stalls, event);
}

struct stalls *stalls_new(struct cast *cast, const struct node_setup *setup, struct cancel *cancel,
                          struct error *error)
{
    OWNED(stalls) *stalls = xcalloc(1, sizeof *stalls);
    stalls->cast = cast;
    stalls->office = cast_office(cast);
    stalls->actors = cast_actors(cast, &stalls->actor_count);
    stalls->mailbox = mailbox_new(setup->net, true);
    SCOPED(filter) wraps = {0};
    filter_add_kind(&wraps, KIND_WRAP);
    for (const struct actor *actor = stalls->actors; actor < stalls->actors + stalls->actor_count;
         actor++) {
        filter_add_tag(&wraps, 'p', key_hex(signer_key(actor->signer)).text);
        for (size_t i = 0; i < ARRAY_LEN(wares); i++)
            if (text_starts_with(actor->part->name, wares[i].owner))
                list_ware(stalls, actor, i);
    }
    net_subscribe(stalls->mailbox, &stalls->office->relays[0].url, &wraps, 1);
    SCOPED(policy) policy = {0};
    return policy_load(&policy, setup->home, error) &&
                   signposting_publish(setup, stalls->office, &policy, NULL, cancel, error)
               ? TAKE(stalls)
               : NULL;
}

void stalls_free(struct stalls *stalls)
{
    mailbox_free(stalls->mailbox);
    free(stalls);
}

static const struct ware *offer_named(const struct actor *actor, const char *text)
{
    AUTO_FREE char *folded = text_folded(text);
    for (size_t i = 0; i < ARRAY_LEN(wares); i++) {
        AUTO_FREE char *title = text_folded(_(wares[i].title));
        if (text_starts_with(actor->part->name, wares[i].owner) && wares[i].price > 0 &&
            strstr(folded, title))
            return &wares[i];
    }
    return NULL;
}

static char *compose_answer(const struct stalls *stalls, const struct actor *actor,
                            const struct letter *letter)
{
    struct link link;
    if (letter->has_note)
        return xstrdup(_("Thank you for the payment!"));
    if (link_parse(&link, letter->text, true, NULL) && link.has_receiver &&
        pin_equal(&link.pin, &stalls->office->pin)) {
        cast_take_request(stalls->cast, &link);
        return xstrdup(_("Thanks, one of us will pay it in a moment."));
    }
    const struct ware *ware = offer_named(actor, letter->text);
    if (!ware)
        return xstrdup(_("Hello! I am made up, but name an offer of mine and I'll send a bill."));
    link = actor_link(actor, stalls->office, false);
    link.amount.minor = ware->price;
    hex_encode(link.ref.text, letter->id.bytes, REF_BYTES);
    text_copy(link.memo, sizeof link.memo, _(ware->title));
    AUTO_FREE char *request = link_text(&link);
    return xasprintf("%s\n%s", _("Gladly! Here is the bill."), request);
}

/* Both practice circles are on the same relays. */
static void answer(const struct stalls *stalls, const struct actor *actor, struct event *wrap)
{
    OWNED(event) *inner = NULL;
    wraps_open(actor->signer, &wrap, 1, &inner);
    SCOPED(letter) letter = {0};
    if (!inner || !letter_from_event(&letter, inner))
        return;
    SCOPED(letter) reply = {
        .from = *signer_key(actor->signer),
        .to = letter.from,
        .at = max_int64(clock_now(), letter.at + 1),
        .text = compose_answer(stalls, actor, &letter),
    };
    OWNED(event) *event = letter_to_event(&reply);
    OWNED(event) *seal = wrap_seal(actor->signer, event, &reply.to);
    OWNED(event) *wrapped = seal ? wrap_around(seal, &reply.to, clock_now()) : NULL;
    if (wrapped)
        publish(stalls, wrapped);
}

void stalls_tick(struct stalls *stalls)
{
    for (struct message message = {0}; net_poll(stalls->mailbox, &message);
         message_clear(&message)) {
        struct key to;
        if (message.type != MESSAGE_EVENT || !tags_key(event_tags(message.event), "p", &to))
            continue;
        for (size_t i = 0; i < stalls->actor_count; i++)
            if (key_equal(&to, signer_key(stalls->actors[i].signer)))
                answer(stalls, &stalls->actors[i], message.event);
    }
}
