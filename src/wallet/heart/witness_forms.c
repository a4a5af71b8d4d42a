/* Proposing other witnesses, and a recovery. */
#include "wallet/heart/forms.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/nostr/key_text.h"
#include "keys/signer.h"
#include "reader/prove/relays.h"
#include "wallet/heart/lookup.h"
#include "wallet/heart/recoveries.h"

enum {
    OFFERS_A_KEY = 10
};

/* Anyone can make an offer, with any start of a key and any name, so a newcomer's key is whole. */
static bool witness_from_typed(struct key *key, const struct form_input *input, const char *typed,
                               struct error *error)
{
    const struct office *office = input->heart->state.office;
    AUTO_FREE char *text = text_trimmed(typed);
    size_t fitting = 0;
    for (size_t i = 0; i < office->signer_count; i++) {
        if (is_start_of(text, key_hex(&office->signers[i]).text) ||
            text_equal(text, office->signer_operators[i])) {
            *key = office->signers[i];
            fitting++;
        }
    }
    return text_keeps_secrets(text, &input->wallet->key, error) &&
           (fitting == 1 || key_from_typed(key, text, NULL) ||
            failf(error, ERROR_BAD_KEY,
                  _("Name a witness in office by its operator or the start of its key, and a new "
                    "one by the whole key that \"krog-node witness\" printed.")));
}

/* The newest offer counts, unless a decision may have named another API for the seat since. */
static bool read_seat(struct seat *seat, const struct form_input *input, const char *typed,
                      struct error *error)
{
    const struct state *state = &input->heart->state;
    const struct office *office = state->office;
    *seat = (struct seat){0};
    if (!witness_from_typed(&seat->key, input, typed, error))
        return false;
    size_t place = office_signer_index(office, &seat->key);
    bool is_seated = place < office->signer_count;
    struct url api;
    if (is_seated)
        text_copy(seat->operator_name, sizeof seat->operator_name, office->signer_operators[place]);
    bool has_named_api = heart_witness_api(&api, state, &seat->key);
    if (!has_named_api)
        api = office->api;
    if (has_named_api || key_equal(&seat->key, &office->proposer))
        text_copy(seat->api, sizeof seat->api, api.text);

    SCOPED(filter) filter = query_offers(&office->pin.id, OFFERS_A_KEY);
    filter_add_author(&filter, &seat->key);
    SCOPED(event_list) offers = {0};
    if (!relays_query(input->wallet->own_reader, &filter, 1, input->patience, &offers, error))
        return false;
    for (size_t i = 0; i < offers.count; i++) {
        struct seat offered;
        if (offer_from_event(&offered, offers.items[i], &office->pin.id) &&
            offered.offered_at > max_int64(seat->offered_at, has_named_api ? office->at : 0))
            *seat = offered;
    }
    return is_seated || seat->offered_at > 0 ||
           failf(error, ERROR_NOT_FOUND,
                 _("%s hasn't offered to serve. Its owner must first run \"krog-node witness\"."),
                 key_fingerprint(&seat->key).text);
}

bool read_witnesses(const struct form_input *input, struct error *error)
{
    struct act *act = &input->intent->act;
    AUTO_FREE char *list = xstrdup(input->values[0]);
    char *rest = list;
    for (const char *typed = strsep(&rest, ","); typed; typed = strsep(&rest, ",")) {
        if (act->seat_count == SIGNERS_MAX)
            return refusal_check(REFUSAL_BAD_WITNESSES, error);
        if (!read_seat(&act->seats[act->seat_count++], input, typed, error))
            return false;
    }
    return true;
}

struct phrase phrase_witness_change(struct wallet *wallet, const struct act *act)
{
    (void)wallet;
    return phrase_format(ngettext("Have %zu witness sign the ledger from now on",
                                  "Have %zu witnesses sign the ledger from now on",
                                  act->seat_count),
                         act->seat_count);
}

bool read_recovery(const struct form_input *input, struct error *error)
{
    struct act *act = &input->intent->act;
    act->seat_count = input->values[0] != NULL;
    return (act->seat_count == 0 || read_seat(act->seats, input, input->values[0], error)) &&
           recovery_find_lost(act, input->wallet, input->heart, input->patience, error);
}

struct phrase phrase_recovery(struct wallet *wallet, const struct act *act)
{
    (void)wallet;
    return phrase_format(act->seat_count > 0
                             ? _("Go on without block %lld, and replace its author %s")
                             : _("Go on without block %lld, and bar its author %s from leading"),
                         (long long)act->height, key_fingerprint(&act->member).text);
}
