#include "wallet/airgap/signable.h"

#include "base/i18n.h"
#include "wallet/airgap/signable_market.h"

static const struct signable *const signables[] = {&signable_notes, &signable_join, &signable_name,
                                                   &signable_act, &signable_listing};

static bool check_authors(const struct event_list *events, const struct key *own,
                          struct error *error)
{
    for (size_t i = 0; i < events->count; i++)
        if (!key_equal(&events->items[i]->author, own))
            return failf(error, ERROR_BAD_NOTE,
                         _("That is for the key %s, and this home's is %s. Check which home each "
                           "machine uses."),
                         key_fingerprint(&events->items[i]->author).text,
                         key_fingerprint(own).text);
    return true;
}

const struct signable *signable_of(const struct event_list *events, const struct wallet *wallet,
                                   struct error *error)
{
    if (!check_authors(events, &wallet->key, error))
        return NULL;
    for (size_t i = 0; i < ARRAY_LEN(signables); i++) {
        enum recognition found = signables[i]->recognise(events, &wallet->link.pin);
        if (found == FOR_OWN_CIRCLE)
            return signables[i];
        if (found == FOR_OTHER_CIRCLE) {
            error_setf(error, ERROR_WRONG_CIRCLE,
                       _("That is for another circle than this home's. Check which home each "
                         "machine uses."));
            return NULL;
        }
    }
    size_t odd = 0;
    struct note note;
    while (odd + 1 < events->count && note_from_event(&note, events->items[odd], NULL))
        odd++;
    error_setf(error, ERROR_BAD_NOTE,
               _("Event %zu (kind %d) is no payment, join or name as Krog writes them, so the file "
                 "is refused. Prepare it again."),
               odd + 1, events->items[odd]->kind);
    return NULL;
}

bool signatures_check(const struct event_list *events, struct error *error)
{
    for (size_t i = 0; i < events->count; i++)
        if (!event_is_authentic(events->items[i]))
            return failf(error, ERROR_BAD_NOTE,
                         _("Event %zu isn't signed, or was changed after signing, so the file is "
                           "refused. Copy what \"krog sign\" printed again."),
                         i + 1);
    return true;
}

bool check_same(const struct event *given, struct event *written, struct error *error)
{
    OWNED(event) *own = written;
    return (own && digest_equal(&own->id, &given->id)) ||
           failf(error, ERROR_BAD_NOTE,
                 _("The event isn't what the evidence calls for: a tag or a time differs. Nothing "
                   "was signed. Prepare it again."));
}
