#include "tui/screens/pay/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/app/stack.h"
#include "tui/parts/unlock.h"
#include "wallet/people/people.h"

struct review {
    struct plan plan;
    struct person receiver;
    void *opener;
    action_fn *renew;
    struct field passphrase;
    struct payment payment;
    struct error error;
};

static void review_free(void *state)
{
    struct review *review = state;
    plan_clear(&review->plan);
    field_clear(&review->passphrase);
    free(review);
}

/* Until the note is stored, Esc abandons it. */
static bool sign(void *state, struct job *job, struct error *error)
{
    struct review *review = state;
    OWNED(signer) *signer = unlock_signer(job, &review->passphrase, error);
    struct wallet *wallet = signer ? job_wallet(job, error) : NULL;
    return wallet && plan_sign(&review->plan, wallet, signer, &review->payment, error);
}

static void signed_or_not(void *state, const struct error *error)
{
    struct review *review = state;
    job_keep_error(&review->error, error);
    if (error)
        return;
    screen_close_steps();
    payment_open(&review->payment.note.id);
}

static void submit(void *state)
{
    (void)state;
    static const struct job_type type = {.work = sign, .done = signed_or_not};
    job_run(&type, _("Unlocking your key, and signing…"));
}

static void renew_quote(void *state)
{
    struct review *review = state;
    screen_close();
    review->renew(review->opener);
}

void review_describe_title(struct view *view, const struct order *order,
                           const struct office *office)
{
    struct account account = account_of_key(&order->to.receiver);
    struct phrase name = person_name(session_wallet(), &order->to.pin.id, &account);
    view_title(view, _("Pay %s"), phrase_party(&account, name.text).text);
    if (!order_crosses(order, session_wallet()))
        return;
    struct row *row = view_pair(view, _("Circle"), STYLE_PLAIN, "%s · ", office->name);
    row_add(row, office->signer_count > 1 ? STYLE_QUIET : STYLE_WARNING, "%s",
            phrase_witnesses(office).text);
}

static void describe_figures(struct view *view, const struct plan *plan)
{
    const struct currency *mine = &plan->from->currency;
    struct row *row = view_pair(view, _("Key"), STYLE_PLAIN, "%s",
                                key_fingerprint(&plan->order.to.receiver).text);
    row_add(row, STYLE_QUIET, " · ");
    row_add(row, STYLE_QUIET,
            plan->crosses ? _("a member there, proven at block %lld")
                          : _("a member, proven at block %lld"),
            (long long)plan->receiver.height);
    if (plan->crosses)
        view_pair(view, _("They get"), STYLE_STRONG, "%s",
                  phrase_money(plan->delivered, &plan->to->currency).text);
    view_pair(view, _("You pay"), STYLE_STRONG, "%s", phrase_money(plan->cost, mine).text);
    if (plan->rate.event) {
        view_pair(view, _("Rate"), STYLE_CLOCK, "%s", phrase_rate(plan).text);
        view_tick(view, MS_PER_SECOND);
    }
    view_pair(view, _("Leaves"), STYLE_PLAIN, "%s", phrase_money(plan->leaves, mine).text);
    if (plan->order.memo[0])
        view_pair(view, _("Memo"), STYLE_PLAIN, "%s", plan->order.memo);
}

static void describe(void *state, struct view *view)
{
    struct review *review = state;
    const struct plan *plan = &review->plan;
    review_describe_title(view, &plan->order, plan->to);
    describe_figures(view, plan);
    view_gap(view);
    view_phrases(view, STYLE_WARNING, person_warnings(&review->receiver));
    view_phrases(view, STYLE_WARNING, phrase_plan_warnings(plan));
    view_text(view, STYLE_QUIET, "%s", phrase_public());
    view_gap(view);
    if (plan_needs_new_quote(plan)) {
        view_text(view, STYLE_WARNING, _("The quote has run out, and nothing was signed."));
        view_action(view, PRESS_ENTER, _("get a new quote"), renew_quote);
        return;
    }
    unlock_describe(view, &review->passphrase);
    view_error(view, &review->error);
    view_action(view, PRESS_ENTER, _("sign and pay"), submit);
}

void review_open(struct plan *plan, action_fn *renew)
{
    static const struct screen_type type = {.describe = describe, .free = review_free};
    struct review *review = xcalloc(1, sizeof *review);
    review->plan = *plan;
    *plan = (struct plan){0};
    const struct link *to = &review->plan.order.to;
    review->receiver = person_recall(session_wallet(), &to->pin.id, &to->receiver);
    review->opener = stack_top_state();
    review->renew = renew;
    screen_open_step(&type, review);
}
