#include "wallet/pay/plan.h"

#include "base/i18n.h"
#include "keys/signer.h"
#include "reader/ask/call.h"
#include "store/evidence.h"
#include "store/forks.h"
#include "wallet/pay/post.h"
#include "wallet/pay/signing_log.h"
#include "wallet/text/phrase.h"

#include <sodium.h>

enum {
    QUICK_PROOF_MS = 1000 /* then the relays are asked after all */
};

void plan_clear(struct plan *plan)
{
    if (plan->from)
        office_free(TAKE(plan->from));
    if (plan->to)
        office_free(TAKE(plan->to));
    if (plan->rate.event)
        event_free(TAKE(plan->rate.event));
    *plan = (struct plan){0};
}

bool plan_is_refusal(enum error_code code)
{
    return (error_is_refusal(code) && error_outcome(code) == OUTCOME_FAILED) ||
           code == ERROR_OVER_MAX || code == ERROR_OVER_CAP || code == ERROR_OVER_REFUND ||
           code == ERROR_REQUEST_EXPIRED || code == ERROR_DECLINED;
}

/* The circle's clock has passed its newest block, whatever this machine's says. */
static int64_t time_at_least(const struct plan *plan, int64_t now)
{
    return max_int64(now, plan->payer.at);
}

static bool judge_members(const struct plan *plan, struct error *error)
{
    if (!balance_is_members(&plan->payer))
        return failf(error, ERROR_NOT_MEMBER,
                     _("You aren't a member of %s, so nothing was signed. Join it with \"krog "
                       "join\"."),
                     plan->from->name);
    if (!balance_is_members(&plan->receiver))
        return failf(error, ERROR_UNKNOWN_RECEIVER,
                     _("The receiver isn't a member of %s, so nothing was signed. Ask them for "
                       "their link."),
                     plan->to->name);
    return true;
}

int64_t plan_now(const struct plan *plan)
{
    return time_at_least(plan, dating_now(plan->dating));
}

bool plan_needs_new_quote(const struct plan *plan)
{
    return plan->rate.event && plan_now(plan) >= plan->rate.expires;
}

/* What can run out while the user reads the review. */
static bool judge_times(const struct plan *plan, int64_t now, struct error *error)
{
    int64_t time = time_at_least(plan, now);
    int64_t request_expires = plan->order.to.expires;
    if (request_expires > 0 && time > request_expires)
        return fail(error, ERROR_REQUEST_EXPIRED);
    if (plan->rate.event && time >= plan->rate.expires)
        return failf(error, ERROR_STALE_QUOTE,
                     _("The exchange rate has run out, so nothing was signed. Start again to get a "
                       "new one; if that doesn't help, check this machine's clock."));
    return true;
}

static bool work_out_amounts(struct plan *plan, struct error *error)
{
    plan->cost = plan->delivered = plan->order.price;
    if (plan->order.price.minor <= 0)
        return fail(error, ERROR_BAD_AMOUNT);
    if (currency_equal(&plan->from->currency, &plan->to->currency))
        return true;
    if (!plan->rate.event)
        return fail(error, ERROR_NO_RATE);
    if (!exchange_cost(&plan->cost, plan->rate.exchange, plan->order.price) ||
        !exchange_convert(&plan->delivered, plan->rate.exchange, plan->cost))
        return failf(error, ERROR_BAD_AMOUNT, _("That is too much to convert. Pay less."));
    return true;
}

static bool judge_cost(struct plan *plan, struct error *error)
{
    const struct currency *currency = &plan->from->currency;
    struct amount max = plan->order.max;
    if (max.minor > 0 && plan->cost.minor > max.minor)
        return failf(error, ERROR_OVER_MAX,
                     _("It would cost %s, and you allowed %s, so nothing was signed. Raise --max."),
                     phrase_money(plan->cost, currency).text, phrase_money(max, currency).text);
    struct amount spendable = line_spendable(&plan->payer.line);
    if (plan->cost.minor > spendable.minor ||
        !amount_subtract(&plan->leaves, plan->payer.line.balance, plan->cost))
        return failf(error, ERROR_NO_COVER,
                     _("It would cost %s, and you can spend %s, so nothing was signed. Pay less, "
                       "or ask for a higher limit."),
                     phrase_money(plan->cost, currency).text,
                     phrase_money(spendable, currency).text);
    return true;
}

bool plan_judge(struct plan *plan, int64_t now, struct error *error)
{
    plan->crosses = !digest_equal(&plan->from->pin.id, &plan->to->pin.id);
    plan->clock_behind_s = plan->payer.at - now > NOTE_EARLY_S ? plan->payer.at - now : 0;
    plan->rate.is_old = plan->rate.event && now - plan->rate.source_at > QUOTE_SOURCE_OLD_S;
    return judge_members(plan, error) && judge_times(plan, now, error) &&
           work_out_amounts(plan, error) && judge_cost(plan, error);
}

bool plan_take_quote(struct plan *plan, const struct event *quote, const struct office *quoting,
                     struct error *error)
{
    struct quote verified;
    if (!quote_verify(&verified, quote, quoting, error))
        return false;
    if (!quote_exchange(&plan->rate.exchange, &verified, &plan->from->currency,
                        &plan->to->currency))
        return fail(error, ERROR_NO_RATE);
    if (plan->rate.event)
        event_free(plan->rate.event);
    plan->rate.event = event_copy(quote);
    plan->rate.source_at = verified.source_at;
    plan->rate.expires = verified.expires;
    return true;
}

const struct office *plan_quoting_office(struct reader *reader, const struct event *quote)
{
    const struct office *office = reader_office(reader);
    while (office->height > 1 && office->at > quote->created_at)
        office = reader_office_at(reader, office->height);
    return office;
}

bool plan_fetch_quote(struct plan *plan, struct reader *to, struct patience patience,
                      struct error *error)
{
    struct api_request request = {.call = API_QUOTE, .from = plan->from->currency};
    SCOPED(api_answer) answer = {0};
    if (!call_node(to, &request, patience_within(patience, STEP_MS), &answer, error))
        return false;
    if (answer.type == ANSWER_REFUSAL)
        return fail(error, answer.refusal == ERROR_BUSY ? ERROR_BUSY : ERROR_NO_RATE);
    if (answer.type != ANSWER_QUOTE)
        return fail(error, ERROR_BAD_ANSWER);
    return plan_take_quote(plan, answer.quote, plan_quoting_office(to, answer.quote), error);
}

/* In the payer's circle the tip is known already, so the node's proof spares asking the relays. */
static bool prove_receiver_at_payers_tip(struct plan *plan, struct reader *reader,
                                         struct patience patience)
{
    struct proof proof;
    if (!balance_fetch_proof(reader, &plan->order.to.receiver, plan->payer.height,
                             patience_within(patience, QUICK_PROOF_MS), &proof, NULL))
        return false;
    plan->receiver = (struct balance){
        .status = BALANCE_PROVEN,
        .has_line = proof.has_line,
        .line = proof.line,
        .height = plan->payer.height,
    };
    return balance_is_members(&plan->receiver);
}

static bool prove_receiver(struct plan *plan, struct reader *to, struct patience patience,
                           struct error *error)
{
    if (!plan->crosses && prove_receiver_at_payers_tip(plan, to, patience))
        return true;
    plan->receiver = balance_prove(to, &plan->order.to.receiver, patience);
    if (plan->crosses && plan->receiver.status == BALANCE_FORK)
        return failf(error, ERROR_FORK,
                     _("The witnesses of the receiver's circle signed two different ledgers, so "
                       "nothing is paid there. Tell the receiver."));
    return balance_is_present(&plan->receiver) || fail_as(error, &plan->receiver.why);
}

bool plan_fail_unless_token_is_unread(const struct plan *plan, struct reader *from,
                                      struct error *error)
{
    if (!*plan->order.token || !plan->payer.has_line)
        return false;
    int64_t gap = evidence_line_gap(reader_evidence(from), &plan->key, plan->payer.line.height, 0);
    if (gap > 0)
        error_setf(error, ERROR_INCOMPLETE,
                   _("Block %lld couldn't be read, so it isn't known whether this token has paid. "
                     "Run the same command again."),
                   (long long)gap);
    return false;
}

static struct amount paid_to_request(struct wallet *wallet, const struct link *request)
{
    return (struct amount){
        db_number(wallet->db,
                  "SELECT -sum(amount) FROM entries WHERE ref = ?1 AND key = ?2 AND other = ?3"
                  " AND type IN ('xout', 'xundo', 'pay') AND (amount < 0 OR type = 'xundo')",
                  db_text(request->ref.text), db_key(&wallet->key),
                  db_text(key_hex(&request->receiver).text))};
}

static bool fits_cap(const struct plan *plan, struct wallet *wallet, struct error *error)
{
    if (signing_log_cap(wallet).minor == 0)
        return db_check(wallet->db, error);
    OWNED(event) *note = plan_note(plan, plan_now(plan), NOTE_LIFE_S, error);
    return note && signing_log_try(wallet, &(struct event_list){.items = &note, .count = 1},
                                   &(struct amount){0}, error);
}

bool plan_prove(struct plan *plan, struct wallet *wallet, const struct order *order,
                const struct balance *payer, struct patience patience, struct error *error)
{
    plan->order = *order;
    plan->key = wallet->key;
    plan->crosses = order_crosses(order, wallet);
    if (!wallet->net)
        return fail(error, ERROR_OFFLINE);
    struct reader *from = wallet_reader(wallet, error);
    struct reader *to = from && plan->crosses ? wallet_reader_for(wallet, &order->to, error) : from;
    if (!to)
        return false;
    plan->payer = wallet_balance_again(wallet, payer, patience);
    if (!balance_is_present(&plan->payer))
        return fail_as(error, &plan->payer.why);
    if (!forks_check(reader_evidence(from), error) || !prove_receiver(plan, to, patience, error))
        return false;
    plan->from = office_share(reader_office(from));
    plan->to = office_share(reader_office(to));
    plan->paid_before = paid_to_request(wallet, &order->to);

    bool holds = judge_members(plan, error) &&
                 dating_learn(&plan->dating, from, &wallet->key, patience, error) &&
                 (currency_equal(&plan->from->currency, &plan->to->currency) ||
                  plan_fetch_quote(plan, to, patience, error)) &&
                 plan_judge(plan, dating_now(plan->dating), error) && fits_cap(plan, wallet, error);
    return holds || plan_fail_unless_token_is_unread(plan, from, error);
}

static void address_across(struct note *note, const struct plan *plan)
{
    note->crosses = true;
    note->to_circle = plan->to->pin;
    note->hint_count = min_size(plan->to->relay_count, NOTE_HINTS_MAX);
    for (size_t i = 0; i < note->hint_count; i++)
        note->hints[i] = plan->to->relays[i].url;
    note->has_quote = plan->rate.event != NULL;
    if (plan->rate.event)
        note->quote = plan->rate.event->id;
}

struct event *plan_note(const struct plan *plan, int64_t start, int64_t life_s, struct error *error)
{
    int64_t ttl_s = min_int64(plan->from->params.note_ttl_s, plan->to->params.note_ttl_s);
    struct note note = {
        .payer = plan->key,
        .receiver = plan->order.to.receiver,
        .from_circle = plan->from->pin.id,
        .to_circle.id = plan->from->pin.id,
        .amount = plan->cost,
        .to_amount = plan->delivered,
        .created_at = start,
        .expires = start + min_int64(life_s, ttl_s),
        .ref = plan->order.to.ref,
    };
    if (plan->crosses)
        address_across(&note, plan);
    if (*plan->order.token)
        note.salt = salt_from_token(&note.from_circle, &note.payer, plan->order.token);
    else
        randombytes_buf(note.salt.bytes, SALT_SIZE);

    /* A circle's odd parameters or long addresses could make a note that nobody would book. */
    OWNED(event) *event = note_to_event(&note);
    return note_from_event(&note, event, error) ? TAKE(event) : NULL;
}

bool plan_sign_among(const struct plan *plan, struct wallet *wallet, const struct signer *signer,
                     struct payment *payment, struct error *error)
{
    int64_t now = plan_now(plan);
    OWNED(event) *note =
        judge_times(plan, now, error) ? plan_note(plan, now, NOTE_LIFE_S, error) : NULL;
    if (!note)
        return false;
    signer_sign_event(signer, note);
    if (!order_record(&plan->order, wallet, note, plan->rate.event, payment, error))
        return false;
    if (!digest_equal(&payment->note.id, &note->id))
        return true;
    signing_log_add(wallet, note);
    const struct order *order = &plan->order;
    if (*order->message)
        post_write_beside(wallet, signer, &order->to, order->message, &note->id);
    return true;
}

bool plan_sign(const struct plan *plan, struct wallet *wallet, const struct signer *signer,
               struct payment *payment, struct error *error)
{
    struct allowance allowance = signing_log_begin(wallet);
    if (plan_sign_among(plan, wallet, signer, payment, error))
        return signing_log_commit(wallet, allowance, error);
    db_rollback(wallet->db);
    return false;
}
