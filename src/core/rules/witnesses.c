/* Who signs and who leads: a change of witnesses, a recovery, and a deputy for the proposer. */
#include "core/rules/trial.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

enum {
    SEPARATE_STEWARDS_MIN = 4
};

/* What decisions have said of a witness. */
struct seat_record {
    bool is_barred;
    char api[URL_SIZE];
};

static struct seat_record code_seat(struct codec *codec, struct seat_record seat)
{
    SCOPED(buf) api = {0};
    buf_add_text(&api, seat.api);
    codec_bool(codec, &seat.is_barred);
    codec_text(codec, &api);
    text_copy(seat.api, sizeof seat.api, buf_text(&api));
    return seat;
}

static struct seat_record read_seat(const struct state *state, const struct key *key)
{
    SCOPED(codec) codec = state_read(state, trace_name(TRACE_SEAT, key->bytes, NULL));
    return code_seat(&codec, (struct seat_record){0});
}

static void write_seat(struct state *state, const struct key *key, bool is_barred, const char *api)
{
    struct seat_record seat = {.is_barred = is_barred};
    text_copy(seat.api, sizeof seat.api, api);
    SCOPED(codec) codec = {0};
    code_seat(&codec, seat);
    state_write(state, trace_name(TRACE_SEAT, key->bytes, NULL), &codec);
}

static uint32_t barred_signers(const struct state *state, const struct act *recovery)
{
    const struct office *office = state->office;
    uint32_t barred = 0;
    for (size_t i = 0; i < office->signer_count; i++)
        if (read_seat(state, &office->signers[i]).is_barred ||
            (recovery && key_equal(&office->signers[i], &recovery->member)))
            barred |= UINT32_C(1) << i;
    return barred;
}

struct leaders rules_leaders(const struct state *state, const struct act *recovery)
{
    const struct office *office = state->office;
    SCOPED(codec) codec = state_read(state, trace_name(TRACE_LEADER, NULL, NULL));
    struct key leader;
    codec_bytes(&codec, &leader, sizeof leader);
    if (!office_has_signer(office, &leader))
        leader = office->proposer;
    struct leaders leaders = {office_signer_index(office, &leader) % office->signer_count,
                              barred_signers(state, recovery)};
    for (size_t i = 0; i < office->signer_count && leaders.barred >> leaders.first & 1; i++)
        leaders.first = (leaders.first + 1) % office->signer_count;
    return leaders;
}

void enter_author(struct trial *trial, const struct key *author)
{
    const struct office *next = trial->next_office ? trial->next_office : trial->office;
    if (next->signer_count == 1 || !office_is_governed(next))
        return;
    SCOPED(codec) codec = {0};
    buf_add(&codec.bytes, author, sizeof *author);
    state_write(&trial->state, trace_name(TRACE_LEADER, NULL, NULL), &codec);
}

bool heart_witness_api(struct url *api, const struct state *state, const struct key *witness)
{
    return office_has_signer(state->office, witness) &&
           url_parse(api, read_seat(state, witness).api, URL_API, NULL);
}

/* With one steward lost, the rest can still replace a witness. */
bool stewards_suffice(const struct stewards *stewards, size_t signer_count)
{
    return signer_count == 1 ||
           (stewards->count >= SEPARATE_STEWARDS_MIN && stewards->required < stewards->count);
}

enum refusal seating_fault(const struct trial *trial, const struct act *act)
{
    const struct office *office = trial->office;
    bool recovers = act->type == ACT_RECOVERY;
    if (office->stewards.count < EXCEPTION_VOTES_MIN ||
        (!recovers && !stewards_suffice(&office->stewards, act->seat_count)))
        return REFUSAL_FEW_STEWARDS;
    for (const struct seat *seat = act->seats; seat < act->seats + act->seat_count; seat++) {
        size_t index = office_signer_index(office, &seat->key);
        if (seat->offered_at == 0 &&
            (index == office->signer_count ||
             !text_equal(office->signer_operators[index], seat->operator_name)))
            return REFUSAL_NO_OFFER;
    }
    if (!recovers)
        return act->seat_count > 0 &&
                       (act->seats[0].api[0] || key_equal(&act->seats[0].key, &office->proposer))
                   ? REFUSAL_NONE
                   : REFUSAL_BAD_WITNESSES;
    size_t barred = (size_t)__builtin_popcount(barred_signers(&trial->state, act));
    bool is_new = act->seat_count == 0 || !office_has_signer(office, &act->seats[0].key);
    return office_has_signer(office, &act->member) && barred < office->signer_count && is_new
               ? REFUSAL_NONE
               : REFUSAL_BAD_WITNESSES;
}

void seat_witnesses(struct roster *roster, const struct act *act)
{
    const struct seat *proposer = act->seats;
    if (act->type == ACT_WITNESSES)
        roster->signer_count = act->seat_count;
    else if (!key_equal(&roster->proposer, &act->member))
        proposer = NULL;
    for (size_t i = 0; i < roster->signer_count; i++) {
        const struct seat *seat = act->type == ACT_WITNESSES ? &act->seats[i] : act->seats;
        if (act->type == ACT_WITNESSES || key_equal(&roster->signers[i].key, &act->member))
            roster->signers[i] = (struct roster_signer){seat->key, seat->operator_name};
    }
    if (proposer)
        roster->proposer = proposer->key;
    if (proposer && proposer->api[0])
        roster->api = proposer->api;
}

void enter_seating(struct trial *trial, const struct act *act)
{
    struct state *state = &trial->state;
    if (act->type == ACT_RECOVERY)
        write_seat(state, &act->member, true, "");
    for (size_t i = 0; i < act->seat_count; i++)
        write_seat(state, &act->seats[i].key, false, act->seats[i].api);
    const struct key *proposer = &trial->office->proposer;
    if (act->type == ACT_API && read_seat(state, proposer).api[0])
        write_seat(state, proposer, false, act->url.text);
}

static struct trace_name deputy_trace(void)
{
    return trace_name(TRACE_DEPUTY, NULL, NULL);
}

enum refusal deputy_office(const struct trial *trial, const struct key *deputy,
                           struct office **office)
{
    struct url api;
    if (key_equal(deputy, &trial->office->proposer) ||
        !heart_witness_api(&api, &trial->state, deputy))
        return REFUSAL_NO_AUTHORITY;
    int64_t last = state_number(&trial->state, deputy_trace());
    if (last > 0 && trial->at < last + SECONDS_PER_DAY)
        return REFUSAL_DEPUTY_TODAY;
    struct roster roster = mirror_roster(trial->office);
    roster.proposer = *deputy;
    roster.api = api.text;
    *office = mirror_amend(trial->office, &roster, trial->height, NULL);
    return *office ? REFUSAL_NONE : REFUSAL_BAD_OFFICE;
}

void enter_deputy(struct trial *trial)
{
    state_set_number(&trial->state, deputy_trace(), trial->at);
}

enum refusal rules_book_deputy(struct trial *trial, const struct key *deputy)
{
    OWNED(office) *office = NULL;
    enum refusal refusal = deputy_office(trial, deputy, &office);
    return refusal ? refusal
                   : rules_book(trial, &(struct entry){ENTRY_ROLES, .office = office}, NULL);
}

enum refusal recovery_place_fault(const struct trial *trial, const struct entry *entry)
{
    const struct act *act = entry->act;
    if (!trial->is_recovery) {
        bool is_first = trial_entry_count(trial) == 0;
        return !act || act->type != ACT_RECOVERY || (is_first && act->height == trial->height)
                   ? REFUSAL_NONE
                   : REFUSAL_NOT_STALLED;
    }
    bool belongs =
        act ? act->type == ACT_VOTE && digest_equal(&act->subject, &trial->recovery)
            : entry->type == ENTRY_DECISION && digest_equal(&entry->proposal, &trial->recovery);
    return belongs ? REFUSAL_NONE : REFUSAL_NEXT_BLOCK;
}

static int compare_dates(const void *a, const void *b)
{
    const struct event *first = *(const struct event *const *)a;
    const struct event *second = *(const struct event *const *)b;
    if (first->created_at != second->created_at)
        return first->created_at < second->created_at ? -1 : 1;
    return memcmp(&first->id, &second->id, sizeof first->id);
}

enum refusal rules_book_recovery(struct trial *trial, const struct event *recovery,
                                 const struct event *const *votes, size_t count)
{
    struct act act;
    if (!act_from_event(&act, recovery) || act.type != ACT_RECOVERY ||
        !act_is_signed(&act, recovery))
        return REFUSAL_MALFORMED;
    enum refusal refusal =
        rules_book(trial, &(struct entry){ENTRY_ACT, .act = &act, .act_event = recovery}, NULL);
    if (refusal)
        return refusal;

    /* The newest first, so that a steward's earlier votes are refused as out of order. */
    AUTO_FREE const struct event **sorted = xcalloc(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = votes[i];
    array_sort(sorted, count, sizeof *sorted, compare_dates);
    while (count > 0) {
        /* Anyone may have left these on a relay, so one that is refused is only left out. */
        __attribute__((unused)) enum refusal left_out =
            rules_book_act(trial, sorted[--count], NULL);
    }
    return rules_book_decision(trial, &act.id) ? REFUSAL_NOT_PASSED : REFUSAL_NONE;
}
