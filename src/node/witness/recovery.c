#include "node/witness/recovery.h"

#include "base/text.h"

#include <string.h>

enum {
    A_STEWARD_MAX = 64 /* of each kind at one height, so that none crowds the others out */
};

void recovery_acts_clear(struct recovery_acts *acts)
{
    event_list_clear(&acts->proposals);
    event_list_clear(&acts->votes);
    *acts = (struct recovery_acts){0};
}

static bool has_id(const struct event_list *list, const struct digest *id)
{
    for (size_t i = 0; i < list->count; i++)
        if (digest_equal(&list->items[i]->id, id))
            return true;
    return false;
}

static void keep(struct event_list *list, const struct act *act, const struct event *event)
{
    size_t own = 0;
    for (size_t i = 0; i < list->count; i++)
        own += key_equal(&list->items[i]->author, &event->author);
    if (own < A_STEWARD_MAX && !has_id(list, &event->id) && act_is_signed(act, event))
        event_list_add(list, event_copy(event));
}

bool recovery_take(struct recovery_acts *acts, const struct state *state, const struct event *event)
{
    struct act act;
    if (!stewards_have(&state->office->stewards, &event->author) || !act_from_event(&act, event) ||
        !digest_equal(&act.circle, &state->office->pin.id) || state_act_height(state, &act.id) > 0)
        return false;
    if (act.type == ACT_VOTE) {
        keep(&acts->votes, &act, event);
        return has_id(&acts->proposals, &act.subject);
    }
    bool is_present =
        act.type == ACT_RECOVERY &&
        (act.height == state->tip.height + 1 ||
         (act.height == state->tip.height && digest_equal(&act.subject, &state->tip.digest)));
    if (is_present)
        keep(&acts->proposals, &act, event);
    return is_present;
}

struct trial *recovery_trial(const struct recovery_acts *acts, const struct ledger *ledger,
                             const struct event *proposal, int64_t at)
{
    OWNED(trial) *trial = trial_new(&ledger->state, at, ledger_day(ledger, at));
    const struct event *const *votes = (const struct event *const *)acts->votes.items;
    return rules_book_recovery(trial, proposal, votes, acts->votes.count) ? NULL : TAKE(trial);
}

const struct event *recovery_passed(const struct recovery_acts *acts, const struct ledger *ledger,
                                    const struct event *lost, int64_t at)
{
    const struct event *first = NULL;
    for (size_t i = 0; i < acts->proposals.count; i++) {
        const struct event *proposal = acts->proposals.items[i];
        struct act act;
        if (!act_from_event(&act, proposal) || !digest_equal(&act.subject, &lost->id) ||
            !key_equal(&act.member, &lost->author) || (first && event_replaces(proposal, first)))
            continue;
        OWNED(trial) *trial = recovery_trial(acts, ledger, proposal, at);
        if (trial)
            first = proposal;
    }
    return first;
}

/* 1 for, -1 against, or 0. */
static int last_word(const struct recovery_acts *acts, const struct event *proposal,
                     const struct key *steward)
{
    int word = key_equal(&proposal->author, steward);
    int64_t when = word ? proposal->created_at : 0;
    for (size_t i = 0; i < acts->votes.count; i++) {
        const struct event *event = acts->votes.items[i];
        struct act vote;
        if (key_equal(&event->author, steward) && event->created_at > when &&
            act_from_event(&vote, event) && digest_equal(&vote.subject, &proposal->id)) {
            word = vote.is_for ? 1 : -1;
            when = event->created_at;
        }
    }
    return word;
}

/* The rule book can't be asked, since the state has moved past that height. */
bool recovery_disowns_tip(const struct recovery_acts *acts, const struct state *state)
{
    const struct stewards *stewards = &state->office->stewards;
    for (size_t i = 0; i < acts->proposals.count; i++) {
        struct act act;
        if (!act_from_event(&act, acts->proposals.items[i]) || act.height != state->tip.height)
            continue;
        size_t in_favour = 0;
        size_t against = 0;
        for (size_t j = 0; j < stewards->count; j++) {
            int word = last_word(acts, acts->proposals.items[i], &stewards->keys[j]);
            in_favour += word > 0;
            against += word < 0;
        }
        if (against == 0 && in_favour >= max_size(stewards->required, EXCEPTION_VOTES_MIN))
            return true;
    }
    return false;
}

relay_set relays_of_witness(const struct state *state, const struct key *witness)
{
    const struct office *office = state->office;
    size_t place = office_signer_index(office, witness);
    if (place == office->signer_count)
        return 0;
    struct url api = office->api;
    bool has_api = key_equal(witness, &office->proposer) || heart_witness_api(&api, state, witness);
    relay_set own = 0;
    for (size_t i = 0; i < office->relay_count; i++) {
        const struct office_relay *relay = &office->relays[i];
        if (text_equal(relay->operator_name, office->signer_operators[place]) ||
            (has_api && text_equal(relay->url.host, api.host) && relay->url.port == api.port))
            own |= 1U << i;
    }
    /* If no other is left, none of them can wait for another. */
    return relay_set_count(own) < office->relay_count ? own : 0;
}
