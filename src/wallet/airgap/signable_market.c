#include "wallet/airgap/signable_market.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "wallet/airgap/signed_file.h"
#include "wallet/airgap/unsigned_file.h"
#include "wallet/history/receipts.h"
#include "wallet/market/adverts.h"
#include "wallet/market/offering.h"

bool prepare_listing(struct carried *carried, const struct event *event, struct wallet *wallet,
                     struct error *error)
{
    event_list_add(&carried->unsigned_events, event_copy(event));
    return lineage_recall(&carried_add_circle(carried)->lineage, wallet->own_reader,
                          wallet_office(wallet)->height, error);
}

static const char *removed_id(const struct event *event)
{
    return event->kind == KIND_DELETION && event->tag_count > 0
               ? listing_named_by(&event->tags[0], &event->author)
               : NULL;
}

static enum recognition recognise(const struct event_list *events, const struct pin *own)
{
    struct listing listing;
    if (events->count == 1 && removed_id(events->items[0]))
        return FOR_OWN_CIRCLE;
    if (events->count != 1 || !listing_from_event(&listing, events->items[0]))
        return OTHER_KIND;
    return digest_equal(&listing.circle, &own->id) ? FOR_OWN_CIRCLE : FOR_OTHER_CIRCLE;
}

/* What other clients added is signed too, and so is shown. */
static void show_other_tags(struct summary *summary, const struct event *event,
                            const struct listing *listing)
{
    OWNED(event) *plain = listing_to_event(listing);
    SCOPED(buf) others = {0};
    for (size_t i = 0; i < event->tag_count; i++) {
        bool is_shown = false;
        for (size_t k = 0; k < plain->tag_count; k++)
            is_shown |= tag_equal(&event->tags[i], &plain->tags[k]);
        if (!is_shown)
            json_put_tag(&others, NULL, &event->tags[i]);
    }
    AUTO_FREE char *text = text_safe(buf_text(&others));
    if (*text)
        summary_add(summary, TONE_FACT, _("Other tags"), "%s", text);
}

static bool check(struct unsigned_file *file, struct wallet *wallet, struct error *error)
{
    const struct event *event = file->carried.unsigned_events.items[0];
    const char *id = removed_id(event);
    if (id) {
        AUTO_FREE char *shown = text_safe(id);
        file->summary.title = xasprintf(_("Remove your listing %s"), shown);
        return check_same(event, listing_deletion(&event->author, id, event->created_at), error);
    }
    struct advert advert = {0};
    const struct listing *listing = &advert.listing;
    if (!listing_from_event(&advert.listing, event) || listing->is_sold)
        return check_same(event, NULL, error);
    summary_of_advert(&file->summary, wallet, &advert);
    AUTO_FREE char *text = text_safe(listing->text);
    if (*text)
        summary_add(&file->summary, TONE_FACT, _("Description"), "%s", text);
    summary_add(&file->summary, TONE_FACT, _("Id"), "%s", listing->id);
    show_other_tags(&file->summary, event, listing);
    return check_same(event, listing_replacing(listing, event), error);
}

static bool send_change(struct signed_file *file, struct wallet *wallet, struct patience patience,
                        struct error *error)
{
    return offering_publish(wallet, file->events.items[0], patience, error);
}

const struct signable signable_listing = {
    .recognise = recognise,
    .check = check,
    .send = send_change,
    .to_send = N_("A signed change to your listings"),
    .was_sent = N_("The market shows your change."),
};
