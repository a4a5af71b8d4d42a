#include "tui/screens/pay/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/app/stack.h"
#include "tui/parts/batch_view.h"
#include "tui/parts/unlock.h"
#include "wallet/pay/review.h"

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

static void describe(void *state, struct view *view)
{
    struct review *review = state;
    const struct plan *plan = &review->plan;
    SCOPED(summary) summary = {0};
    summary_of_plan(&summary, plan, &review->receiver, false);
    summary_describe(view, &summary);
    if (plan->rate.event)
        view_tick(view, MS_PER_SECOND);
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
