/*
 * Acts: joining by the operator's lists or by the Heart's, and all that members and stewards sign.
 */
#include "node/booking/propose.h"

#include "base/i18n.h"
#include "node/members/clearing.h"
#include "node/members/roll.h"

static enum refusal book_act(struct docket *docket, const struct errand *errand)
{
    struct entry entry = {ENTRY_ACT, .act = errand->act, .act_event = errand->event};
    return rules_book(docket->trial, &entry, NULL);
}

enum ruling propose_act(struct docket *docket, struct errand *errand)
{
    const struct act *act = errand->act;
    const struct state *state = trial_state(docket->trial);
    int64_t height = state_act_height(state, &act->id);
    if (height > 0)
        return answer_booked(errand, height);

    if (act->type == ACT_RECOVERY)
        return answer_ruled(docket, errand, REFUSAL_NOT_STALLED);

    struct entry entry = {ENTRY_ACT, .act = act, .act_event = errand->event};
    int64_t latest = act->created_at + param_rule(PARAM_ACT_TTL)->most;
    if (rules_try(docket->trial, &entry, NULL) == REFUSAL_EXPIRED) {
        int64_t life = act_lifetime(docket->office);
        return answer_expired(
            docket, errand, &act->author,
            min_int64(act->expires ? act->expires : latest, act->created_at + life));
    }
    if (docket_recall_refusal(docket, errand))
        return RULING_ANSWERED;
    if (act->type == ACT_LEAVE && !office_is_governed(docket->office) &&
        clearing_is_unsettled(docket->db, &act->author))
        return answer_ruled(docket, errand, REFUSAL_HAS_DEBT);

    enum refusal refusal = book_act(docket, errand);
    enum ruling ruling = answer_ruled(docket, errand, refusal);
    if (refusal == REFUSAL_DUPLICATE)
        return answer_booked(errand,
                             heart_project_payment(state, &act->subject, &act->salt).height);

    /* A vote can overtake its proposal on the relays. */
    bool may_pass = refusal_code(refusal) == ERROR_BUSY || refusal == REFUSAL_EARLY ||
                    refusal == REFUSAL_NO_PROPOSAL;
    if (refusal && !may_pass && trial_member(docket->trial, &act->author))
        docket_keep_refusal(docket, errand, latest);
    return ruling;
}

/* For a join that isn't booked now: a member is told their own, and anyone else waits. */
static enum ruling answer_applicant(struct docket *docket, struct errand *errand)
{
    if (trial_member(docket->trial, &errand->key))
        return answer_booked(errand,
                             state_tenure(trial_state(docket->trial), &errand->key).join_height);
    struct application application = {
        .key = errand->key,
        .at = docket->at,
        .act = errand->act ? errand->event : NULL,
        .invite = errand->has_invite ? &errand->invite : NULL,
    };
    if (roll_apply(docket->db, &docket->office->pin.id, &application))
        setup_log(docket->desk->setup, _("%s asks to join. See \"krog-node pending\"."),
                  key_fingerprint(&errand->key).text);
    errand->answer.waiting = true;
    return RULING_ANSWERED;
}

static enum ruling ask_for_opening(struct errand *errand, struct amount opening)
{
    errand->answer.needs_opening = true;
    errand->answer.opening = opening;
    return RULING_ANSWERED;
}

static enum ruling join_under_heart(struct docket *docket, struct errand *errand)
{
    static const enum invitation_state states[REFUSAL_COUNT] = {
        [REFUSAL_INVITATION_UNKNOWN] = INVITATION_UNKNOWN,
        [REFUSAL_INVITATION_USED] = INVITATION_USED,
        [REFUSAL_INVITATION_WITHDRAWN] = INVITATION_WITHDRAWN,
        [REFUSAL_INVITATION_EXPIRED] = INVITATION_EXPIRED,
    };
    enum refusal refusal = errand->act ? book_act(docket, errand) : REFUSAL_NOT_ADMITTED;
    struct heart_invitation invitation = {0};
    bool is_known = errand->has_invite &&
                    heart_invitation(&invitation, trial_state(docket->trial), &errand->invite);
    if (refusal == REFUSAL_WRONG_OPENING)
        return ask_for_opening(errand, invitation.opening);
    if (!is_known || !invitation.is_used || !key_equal(&invitation.member, &errand->key))
        errand->answer.invitation = states[refusal];

    /* An act that is booked comes again from a key that has left since: that is no new request. */
    bool is_member =
        refusal && refusal != REFUSAL_NEXT_BLOCK && trial_member(docket->trial, &errand->key);
    if (is_member || states[refusal] || refusal == REFUSAL_NOT_ADMITTED)
        return answer_applicant(docket, errand);
    return answer_ruled(docket, errand, refusal == REFUSAL_REPEAT ? REFUSAL_NOT_MEMBER : refusal);
}

/*
 * The join and the old balance are booked together, or neither is. Without the member's signature
 * for a debt, the limit must let them pay it to the clearing member, which is all that they may do.
 * Someone who is a member already gets the balance too, and keeps a limit that is higher.
 */
static enum ruling use_invitation(struct docket *docket, struct errand *errand,
                                  const struct invitation *invitation, struct amount limit)
{
    const struct line *member = trial_member(docket->trial, &errand->key);
    const struct act *act = errand->act && errand->act->has_invite ? errand->act : NULL;
    if (act && act->opening.minor != invitation->remaining.minor)
        return ask_for_opening(errand, invitation->remaining);
    if (!act)
        limit.minor = max_int64(limit.minor, -invitation->remaining.minor);
    if (member)
        limit.minor = max_int64(limit.minor, member->limit.minor);
    struct entry entry = {
        .type = member ? ENTRY_LIMIT : ENTRY_JOIN,
        .key = errand->key,
        .limit = limit,
        .has_invite = true,
        .invite = invitation->key,
        .act = act,
        .act_event = errand->event,
    };
    docket->is_full = true;
    return answer_ruled(docket, errand, rules_book(docket->trial, &entry, NULL));
}

enum ruling propose_join(struct docket *docket, struct errand *errand)
{
    if (office_is_governed(docket->office))
        return join_under_heart(docket, errand);
    const struct policy *policy = docket_policy(docket);
    if (!policy)
        return answer_refused(errand, ERROR_BUSY);
    const struct line *member = trial_member(docket->trial, &errand->key);
    if (errand->has_invite) {
        struct invitation invitation;
        enum invitation_state state = invitation_find(docket->db, &errand->invite, &invitation)
                                          ? invitation_state(&invitation, docket->at)
                                          : INVITATION_UNKNOWN;
        if (state != INVITATION_USED || !key_equal(&invitation.member, &errand->key))
            errand->answer.invitation = state;
        struct amount limit =
            state == INVITATION_OPEN && invitation.has_limit ? invitation.limit : policy->limit;
        if (state == INVITATION_OPEN &&
            (!member || invitation.is_imported || limit.minor > member->limit.minor))
            return use_invitation(docket, errand, &invitation, limit);
    }

    /* With no invitation to honour, the request says no more than who asks. */
    struct act plain = {ACT_JOIN, .circle = docket->office->pin.id, .author = errand->key,
                        .replaces = errand->act && errand->act->replaces};
    struct operator_terms terms = {.open = policy->open, .open_limit = policy->unasked_limit};
    enum refusal refusal =
        rules_book(docket->trial, &(struct entry){ENTRY_ACT, .act = &plain}, &terms);
    if (refusal == REFUSAL_NOT_ADMITTED || refusal == REFUSAL_IS_MEMBER)
        return answer_applicant(docket, errand);
    return answer_ruled(docket, errand, refusal);
}

enum ruling propose_listing(struct docket *docket, struct errand *errand)
{
    return answer_ruled(docket, errand, rules_book_decision(docket->trial, &errand->proposal));
}

enum ruling propose_deputy(struct docket *docket, struct errand *errand)
{
    return answer_ruled(docket, errand, rules_book_deputy(docket->trial, &errand->key));
}
