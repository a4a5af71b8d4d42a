/* Payments, and the legs of those between circles. */
#include "core/rules/trial.h"

/* Which trace an entry with a note may be the only one to leave. */
static struct trace_name sole_trace(const struct entry *entry)
{
    if (entry->type == ENTRY_PAY || entry->type == ENTRY_XOUT)
        return trace_of_note(TRACE_SALT, entry->note);
    bool is_answer = entry->type == ENTRY_XIN || entry->type == ENTRY_REJ;
    return trace_of_note(is_answer ? TRACE_ANSWER : TRACE_SETTLEMENT, entry->note);
}

static bool runs_the_right_way(const struct entry *entry, const struct pin *here)
{
    const struct note *note = entry->note;
    if (entry->type == ENTRY_XIN || entry->type == ENTRY_REJ)
        return note->crosses && pin_equal(&note->to_circle, here) &&
               digest_equal(&note->from_circle, &entry->leg.circle.id);
    bool settles = entry->type == ENTRY_XDONE || entry->type == ENTRY_XUNDO;
    return digest_equal(&note->from_circle, &here->id) &&
           note->crosses == (entry->type != ENTRY_PAY) &&
           (!settles || digest_equal(&note->to_circle.id, &entry->leg.circle.id));
}

/* How far net trade with the circle may go either way, or -1 if it is no partner. */
static int64_t trade_limit(const struct trial *trial, const struct pin *circle,
                           const struct operator_terms *terms)
{
    struct partnership listed;
    const struct partnership *partner = terms ? terms->partner : NULL;
    if (office_is_governed(trial->office))
        partner = heart_partner(&listed, &trial->state, &circle->id) ? &listed : NULL;
    else if (!terms)
        return INT64_MAX;
    return partner && pin_equal(&partner->link.pin, circle) ? partner->limit.minor : -1;
}

static enum refusal payment_fault(const struct trial *trial, const struct note *note,
                                  const struct operator_terms *terms)
{
    if (trial->at > note->expires)
        return REFUSAL_EXPIRED;
    if (!note_lives_within(note, trial->office->params.note_ttl_s))
        return REFUSAL_LIFETIME;
    if (!note_is_due(note, trial->at))
        return REFUSAL_EARLY;
    const struct line *payer = trial_member(trial, &note->payer);
    if (!payer)
        return REFUSAL_NOT_MEMBER;
    if (!note->crosses && !trial_member(trial, &note->receiver))
        return REFUSAL_UNKNOWN_RECEIVER;
    if (line_spendable(payer).minor < note->amount.minor)
        return REFUSAL_NO_COVER;
    if (!note->crosses)
        return REFUSAL_NONE;
    int64_t limit = trade_limit(trial, &note->to_circle, terms);
    int64_t bought = note->amount.minor - state_trade(&trial->state, &note->to_circle.id).minor;
    return limit < 0 || bought > limit ? REFUSAL_NO_PARTNER : REFUSAL_NONE;
}

/* All but REFUSAL_EARLY are reasons for a `rej`. */
static enum refusal arrival_fault(const struct trial *trial, const struct entry *xin,
                                  const struct operator_terms *terms)
{
    const struct note *note = xin->note;
    int64_t limit = trade_limit(trial, &xin->leg.circle, terms);
    if (limit < 0)
        return REFUSAL_NO_PARTNER;
    if (trial->at > note->expires)
        return REFUSAL_EXPIRED;
    if (!note_lives_within(note, trial->office->params.note_ttl_s))
        return REFUSAL_LIFETIME;
    if (!trial_member(trial, &note->receiver))
        return REFUSAL_UNKNOWN_RECEIVER;
    if (state_trade(&trial->state, &note->from_circle).minor + note->to_amount.minor > limit)
        return REFUSAL_NO_PARTNER;
    return note_is_due(note, trial->at) ? REFUSAL_NONE : REFUSAL_EARLY;
}

static enum refusal note_fault(const struct trial *trial, const struct entry *wish,
                               const struct operator_terms *terms)
{
    if (!runs_the_right_way(wish, &trial->office->pin))
        return REFUSAL_WRONG_CIRCLE;
    struct booked booked = state_booked(&trial->state, sole_trace(wish));
    if (booked.height > 0)
        return digest_equal(&booked.id, &wish->note->id) ? REFUSAL_REPEAT : REFUSAL_DUPLICATE;
    switch (wish->type) {
    case ENTRY_PAY:
    case ENTRY_XOUT:
        return payment_fault(trial, wish->note, terms);
    case ENTRY_XIN:
        return arrival_fault(trial, wish, terms);
    case ENTRY_REJ:
        return REFUSAL_NONE;
    default:
        /* An open leg starts with its height. */
        return state_number(&trial->state, trace_of_note(TRACE_OPEN_LEG, wish->note)) > 0
                   ? REFUSAL_NONE
                   : REFUSAL_NEVER_SENT;
    }
}

enum refusal plan_payment(const struct trial *trial, const struct entry *wish,
                          const struct operator_terms *terms, struct step *step)
{
    enum refusal refusal = note_fault(trial, wish, terms);
    if (refusal)
        return refusal;
    step_add(step, *wish);

    const struct key *payer = &wish->note->payer;
    if (wish->type == ENTRY_XUNDO && office_is_governed(trial->office) &&
        !trial_member(trial, payer)) {
        struct key heir = state_heir(&trial->state, payer);
        step_add(step, (struct entry){ENTRY_FORWARD, .key = *payer});
        step_move(step, account_of_key(payer),
                  trial_member(trial, &heir) ? account_of_key(&heir) : ACCOUNT_RESERVE,
                  wish->note->amount);
    }
    return REFUSAL_NONE;
}

static void add_trade(struct state *state, const struct digest *circle, int64_t sold)
{
    state_set_number(state, trace_name(TRACE_TRADE, circle->bytes, NULL),
                     state_trade(state, circle).minor + sold);
}

static void count_open_leg(struct state *state, const struct key *payer, int64_t change)
{
    struct tenure tenure = state_tenure(state, payer);
    tenure.open_legs += change;
    state_set_tenure(state, tenure);
}

void enter_note(struct trial *trial, const struct entry *entry)
{
    struct state *state = &trial->state;
    const struct note *note = entry->note;
    state_set_booked(state, sole_trace(entry), (struct booked){trial->height, note->id});
    if (entry->type == ENTRY_XOUT) {
        state_set_open_leg(state, entry->note_event, trial->height, trial->at);
        count_open_leg(state, &note->payer, 1);
        add_trade(state, &note->to_circle.id, -note->amount.minor);
    }
    if (entry->type == ENTRY_XIN)
        add_trade(state, &note->from_circle, note->to_amount.minor);
    if (entry->type == ENTRY_XUNDO)
        add_trade(state, &note->to_circle.id, note->amount.minor);
    if (entry->type == ENTRY_XUNDO || entry->type == ENTRY_XDONE) {
        state_write(state, trace_of_note(TRACE_OPEN_LEG, note), &(struct codec){0});
        count_open_leg(state, &note->payer, -1);
    }
}
