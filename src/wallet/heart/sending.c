#include "wallet/heart/sending.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "reader/ask/call.h"
#include "reader/prove/blocks.h"
#include "reader/prove/relays.h"
#include "wallet/heart/invitations.h"
#include "wallet/heart/phrases.h"
#include "wallet/heart/recoveries.h"
#include "wallet/heart/repeats.h"
#include "wallet/home/circle.h"

enum {
    NODE_ALONE_MS = 1000, /* then, with several witnesses, the others get the act too */
    PAUSE_FIRST_MS = 250,
    PAUSE_MOST_MS = 3000
};

/* A leaving is no entry of the Heart's, and shows in the member's last line. */
static bool look_for_leaving(struct act_result *result, struct wallet *wallet,
                             struct patience patience, struct error *error)
{
    struct reader *reader = wallet->own_reader;
    struct balance own = wallet_balance(wallet, patience);
    if (!balance_is_present(&own))
        return fail_as(error, &own.why);
    int64_t height = own.line.height;
    if (!own.has_line || !own.line.left) {
        if (own.at > result->act.expires && blocks_await_final(reader, own.height, patience, error))
            result->status = ACT_EXPIRED;
        return true;
    }
    if (!blocks_await_final(reader, height, patience, error))
        return false;
    if (booked_act(reader, height, &result->act.id, &(struct act){0})) {
        result->status = ACT_BOOKED;
        result->height = height;
    }
    return true;
}

static bool look_for(struct act_result *result, struct wallet *wallet, struct patience patience,
                     struct error *error)
{
    const struct act *act = &result->act;
    if (act->type == ACT_LEAVE)
        return look_for_leaving(result, wallet, patience, error);
    SCOPED(heart) heart = heart_read(wallet, patience);
    if (!heart.is_complete)
        return fail_as(error, &heart.why);
    struct act_result found = *result;
    found.height = state_act_height(&heart.state, &act->id);
    if (found.height > 0)
        found.status = ACT_BOOKED;
    else if (act_is_dead(act, &heart))
        found.status = ACT_EXPIRED;

    /* Another copy of the wallet may have signed for the same token. */
    struct booked paid = heart_project_payment(&heart.state, &act->subject, &act->salt);
    if (act->type == ACT_PROJECT_PAY && found.height == 0 && paid.height > 0) {
        struct act other;
        bool is_same = booked_act(wallet->own_reader, paid.height, &paid.id, &other) &&
                       key_equal(&other.member, &act->member) &&
                       other.amount.minor == act->amount.minor;
        if (is_same)
            found = (struct act_result){.act = other, .status = ACT_BOOKED, .height = paid.height};
        else
            found.status = ACT_REFUSED;
        error_set(&found.why, ERROR_TOKEN_REUSED);
    }
    if (!db_check(wallet->db, error))
        return false;
    *result = found;
    return true;
}

/* True if the only witness has refused it. Else, unless it is booked, it is left on the relays. */
static bool hand_over(struct act_result *result, struct reader *reader, const struct event *event,
                      struct patience patience)
{
    bool has_others = reader_office(reader)->signer_count > 1;
    SCOPED(api_answer) answer = {0};
    if (call_node(reader, &(struct api_request){API_ACT, .event = event},
                  patience_share(patience, has_others ? NODE_ALONE_MS : STEP_MS), &answer,
                  &result->why))
        error_set(&result->why, ERROR_NOT_FINAL);
    if (answer.type == ANSWER_BOOKED &&
        blocks_await_final(reader, answer.height, patience_share(patience, STEP_MS), &result->why))
        return false;
    if (answer.type == ANSWER_REFUSAL && answer.refusal != ERROR_BUSY) {
        if (refusal_check(answer.why, &result->why))
            error_set(&result->why, answer.refusal);
        if (!has_others)
            return true;
    }
    result->is_on_relays =
        result->is_on_relays ||
        relays_publish(reader, event, patience_share(patience, STEP_MS), NULL, NULL);
    return false;
}

/* No block can book it before the recovery has passed, so none is waited for. */
static void lodge(struct act_result *result, struct wallet *wallet, const struct event *event,
                  struct patience patience)
{
    result->is_on_relays = relays_publish(wallet->own_reader, event, patience, NULL, &result->why);
    if (!look_for(result, wallet, patience, &result->why) || result->status != ACT_PENDING)
        return;
    OWNED(event) *found = recovery_event(wallet, &event->id);
    if (found)
        result->status = ACT_LODGED;
    else if (result->is_on_relays)
        error_set(&result->why, ERROR_NOT_FINAL);
}

bool act_send(struct act_result *result, struct wallet *wallet, const struct event_list *events,
              struct patience patience, struct error *error)
{
    *result = (struct act_result){0};
    if (!act_from_event(&result->act, events->items[0]))
        return refusal_check(REFUSAL_MALFORMED, error);
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader || !circle_office(reader, patience, error))
        return false;
    db_begin(wallet->db, DB_DURABLE);
    repeats_record(wallet, events);
    if (!db_commit(wallet->db, error))
        return false;
    OWNED(event) *recovery = recovery_event(wallet, &result->act.subject);
    if (result->act.type == ACT_RECOVERY || recovery) {
        lodge(result, wallet, events->items[0], patience);
        return true;
    }
    /* First, so that no steward sees the project without it. */
    result->lacks_title =
        events->count > 1 &&
        !relays_publish(reader, events->items[1], patience_share(patience, STEP_MS), NULL, NULL);

    for (size_t round = 1;; round++) {
        bool is_refused = hand_over(result, reader, events->items[0], patience);
        struct error trouble = {0};
        bool is_read = look_for(result, wallet, patience, &trouble);
        if (result->status == ACT_EXPIRED)
            error_setf(&result->why, ERROR_EXPIRED,
                       _("It expired unbooked, so nothing has changed. You can do it again."));
        if (trouble.code == ERROR_FORK || trouble.code == ERROR_BROKEN) {
            result->why = trouble;
            break;
        }
        /* Nothing proves a refusal, so a payment stays open until it has expired. */
        if (is_refused && is_read && result->status == ACT_PENDING &&
            result->act.type != ACT_PROJECT_PAY && !result->is_on_relays)
            result->status = ACT_REFUSED;
        if (result->status != ACT_PENDING || (is_refused && is_read) ||
            !patience_sleep(patience, backoff_ms(round, PAUSE_FIRST_MS, PAUSE_MOST_MS)))
            break;
    }
    if (result->status == ACT_BOOKED)
        repeats_note_booked(wallet, &result->act.id);
    return true;
}

const char *act_status_name(const struct act_result *result)
{
    static const char *const names[] = {[ACT_PENDING] = "pending",
                                        [ACT_LODGED] = "lodged",
                                        [ACT_REFUSED] = "refused",
                                        [ACT_EXPIRED] = "expired",
                                        [ACT_BOOKED] = "booked"};
    return result->status == ACT_BOOKED && result->act.type == ACT_PROJECT_PAY
               ? "paid"
               : names[result->status];
}

enum outcome act_outcome(const struct act_result *result)
{
    if (result->status == ACT_PENDING)
        return result->why.code == ERROR_FORK ? OUTCOME_FORK : OUTCOME_UNKNOWN;
    return result->status == ACT_BOOKED || result->status == ACT_LODGED ? OUTCOME_DONE
                                                                        : OUTCOME_FAILED;
}

bool act_proposal(struct heart_proposal *proposal, struct wallet *wallet,
                  const struct act_result *result)
{
    const struct act *act = &result->act;
    bool is_about_one = act->type == ACT_VOTE || act->type == ACT_OBJECT;
    SCOPED(heart) heart = heart_recall(wallet);
    return (result->status == ACT_BOOKED || result->status == ACT_LODGED) &&
           heart_proposal(proposal, &heart.state, is_about_one ? &act->subject : &act->id);
}

static void add_next_step(struct summary *summary, struct wallet *wallet, const struct act *act)
{
    if (act->type == ACT_INVITE)
        summary_add(summary, TONE_FACT, NULL,
                    _("Whoever has the link can join, once. Send it to that person alone."));
    if (act->type != ACT_LEAVE)
        return;
    struct link circle = circle_link(wallet);
    AUTO_FREE char *link = link_text(&circle);
    summary_add(summary, TONE_FACT, NULL,
                _("To bring your reference to another circle, join it with this same key, and "
                  "give this circle's link as the reference: %s"),
                link);
}

void summary_of_result(struct summary *summary, struct wallet *wallet,
                       const struct act_result *result)
{
    const struct act *act = &result->act;
    struct heart_proposal proposal;
    if (act_proposal(&proposal, wallet, result)) {
        summary_of_proposal(summary, wallet, &proposal, clock_now());
    } else if (result->status == ACT_BOOKED) {
        summary->title = xasprintf(_("Done: %s"), act_phrase(wallet, act).text);
        summary_add(summary, TONE_FACT, _("Block"), "%lld", (long long)result->height);
        add_next_step(summary, wallet, act);
    } else {
        summary->title =
            xasprintf(result->status == ACT_PENDING ? _("Not booked yet: %s") : _("Not booked: %s"),
                      act_phrase(wallet, act).text);
        summary_add(summary, TONE_WARNING, NULL, "%s", result->why.message);
    }
    if (result->lacks_title)
        summary_add(summary, TONE_WARNING, NULL,
                    _("No relay took the title, so tell the stewards what the project is."));
    if (result->status != ACT_PENDING)
        return;
    int64_t ends =
        act->expires > 0 ? act->expires : act->created_at + act_lifetime(wallet_office(wallet));
    summary_add(summary, TONE_FACT, NULL,
                result->is_on_relays
                    ? _("It waits on the relays, where the node will find it until %s.")
                    : _("It may still be booked until %s."),
                phrase_when(ends, clock_now()).text);
}
