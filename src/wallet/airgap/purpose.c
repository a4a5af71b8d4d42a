#include "wallet/airgap/purpose.h"

#include "base/i18n.h"
#include "core/ledger/act.h"
#include "core/wire/home_record.h"

static bool fail_as_foreign(struct error *error)
{
    return failf(error, ERROR_WRONG_CIRCLE,
                 _("That is for another circle than this home's. Check which home each machine "
                   "uses."));
}

static bool check_notes(const struct event_list *events, const struct wallet *wallet,
                        struct error *error)
{
    for (size_t i = 0; i < events->count; i++) {
        struct note note;
        if (!note_from_event(&note, events->items[i], NULL))
            return failf(error, ERROR_BAD_NOTE,
                         _("Event %zu (kind %d) is no payment, join or name as Krog writes them, "
                           "so the file is refused. Prepare it again."),
                         i + 1, events->items[i]->kind);
        if (!digest_equal(&note.from_circle, &wallet->link.pin.id))
            return fail_as_foreign(error);
    }
    return true;
}

bool purpose_of(enum purpose *purpose, const struct event_list *events, const struct wallet *wallet,
                struct error *error)
{
    for (size_t i = 0; i < events->count; i++)
        if (!key_equal(&events->items[i]->author, &wallet->key))
            return failf(error, ERROR_BAD_NOTE,
                         _("That is for the key %s, and this home's is %s. Check which home each "
                           "machine uses."),
                         key_fingerprint(&events->items[i]->author).text,
                         key_fingerprint(&wallet->key).text);

    struct home_record home;
    if (events->count == 1 && act_is_join(events->items[0], &wallet->link.pin.id)) {
        *purpose = PURPOSE_JOIN;
        return true;
    }
    if (events->count == 2 && events->items[0]->kind == KIND_PROFILE &&
        home_record_from_event(&home, events->items[1])) {
        *purpose = PURPOSE_NAME;
        return pin_equal(&home.pin, &wallet->link.pin) || fail_as_foreign(error);
    }
    *purpose = PURPOSE_PAY;
    return check_notes(events, wallet, error);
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
