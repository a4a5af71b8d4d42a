#include "tui/screens/pay/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "formats/amount_typed.h"
#include "tui/app/job.h"
#include "tui/app/live.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"
#include "wallet/home/keyring.h"
#include "wallet/pay/order_code.h"
#include "wallet/people/members.h"
#include "wallet/people/people.h"
#include "wallet/text/phrase.h"

struct paying {
    struct order order;
    struct office *office; /* the receiver's, once it is known */
    struct field amount;
    struct field memo;
    struct field message;
    struct recollection recalled;
    struct plan plan; /* until the review takes it */
    struct error error;
};

static void paying_free(void *state)
{
    struct paying *paying = state;
    if (paying->office)
        office_free(paying->office);
    field_clear(&paying->amount);
    field_clear(&paying->memo);
    field_clear(&paying->message);
    free(paying);
}

static bool prove(void *state, struct job *job, struct error *error)
{
    struct paying *paying = state;
    struct patience patience = job_patience(job);
    struct wallet *wallet = job_wallet(job, error);
    if (!wallet || !order_recall(&paying->order, wallet, patience, &paying->recalled, error))
        return false;
    if (paying->recalled.found)
        return true;
    if (!plan_prove(&paying->plan, wallet, &paying->order, &paying->recalled.payer, patience,
                    error))
        return false;
    members_check(wallet, &paying->order.to, patience);
    return !cancel_is_raised(patience.cancel);
}

static void show_earlier(const struct payment *earlier)
{
    screen_close_steps();
    payment_open(&earlier->note.id);
    screen_notice(STYLE_PLAIN, _("This payment was made before, so nothing new was signed."));
}

static void start_proving(void *state);

static void pay_again(void *state)
{
    struct paying *paying = state;
    paying->order.again = true;
    start_proving(paying);
}

static void proven(void *state, const struct error *error)
{
    struct paying *paying = state;
    bool repeats = error && error->code == ERROR_REPEAT;
    job_keep_error(&paying->error, repeats ? NULL : error);
    if (repeats)
        dialog_confirm(_("Pay the same again?"),
                       _("You have just paid them this amount, or such a payment is still open. "
                         "Going on pays them a second time."),
                       _("pay a second time"), pay_again);
    else if (!error && paying->recalled.found)
        show_earlier(&paying->recalled.earlier);
    else if (!error)
        review_open(&paying->plan, start_proving);
    plan_clear(&paying->plan);
}

static void start_proving(void *state)
{
    (void)state;
    static const struct job_type type = {.work = prove, .done = proven};
    job_run(&type, _("Proving your cover, and that they are a member…"));
}

/* False unless it brought an amount, which then stands in its place. */
static bool take_code(struct paying *paying)
{
    if (!order_set_code(&paying->order, field_text(&paying->amount), &paying->error))
        return false;
    bool has_price = paying->order.price.minor > 0;
    paying->error.code = ERROR_NONE;
    paying->amount.hint = _("the code leaves the amount to you");
    field_set(&paying->amount, has_price ? amount_decimal(paying->order.price).text : "");
    screen_focus(0);
    return has_price;
}

static void submit(void *state)
{
    struct paying *paying = state;
    paying->order.again = false;
    if (pay_code_is_meant(field_text(&paying->amount)) && !take_code(paying))
        return;
    if (order_set_price(&paying->order, field_text(&paying->amount), &paying->office->currency,
                        &paying->error) &&
        order_set_memo(&paying->order, field_text(&paying->memo), &paying->error) &&
        order_set_message(&paying->order, field_text(&paying->message), &session_wallet()->key,
                          &paying->error))
        start_proving(paying);
}

static bool find_office(void *state, struct job *job, struct error *error)
{
    struct paying *paying = state;
    struct wallet *wallet = job_wallet(job, error);
    const struct office *office =
        wallet ? order_office(&paying->order, wallet, job_patience(job), error) : NULL;
    paying->office = office ? office_share(office) : NULL;
    return office != NULL;
}

static void office_found(void *state, const struct error *error)
{
    struct paying *paying = state;
    if (error) {
        screen_close();
        dialog_error(error);
    } else if (paying->order.price.minor > 0) {
        field_set(&paying->amount, amount_decimal(paying->order.price).text);
        start_proving(paying);
    }
}

static void describe_title(struct view *view, const struct order *order,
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

static void describe(void *state, struct view *view)
{
    struct paying *paying = state;
    struct currency currency = session_currency();
    struct balance balance = live_state().balance;
    describe_title(view, &paying->order, paying->office);
    view_field(view, phrase_format(_("Amount in %s"), paying->office->currency.code).text,
               &paying->amount);
    view_field(view, _("Memo"), &paying->memo);
    view_field(view, _("Message"), &paying->message);
    view_error(view, &paying->error);
    view_gap(view);
    if (balance.has_line)
        view_text(view, STYLE_QUIET, "%s", phrase_spendable(&balance.line, &currency).text);
    view_onward(view, _("review"), submit);
}

void amount_open(const struct order *order)
{
    static const struct screen_type type = {.describe = describe, .free = paying_free};
    static const struct job_type finding = {.work = find_office, .done = office_found};
    struct error error;
    if (!keyring_can_sign(session_wallet(), &error)) {
        dialog_error(&error);
        return;
    }
    struct paying *paying = xcalloc(1, sizeof *paying);
    paying->order = *order;
    paying->amount.hint = *order->to.ref.text ? NULL : _("or the shop's code");
    paying->memo = (struct field){.is_optional = true, .hint = _("optional, and only you see it")};
    field_set(&paying->memo, order->memo);
    paying->message = (struct field){.is_optional = true, .hint = _("optional, for the receiver")};
    field_set(&paying->message, order->message);
    screen_open_step(&type, paying);
    const struct office *own = wallet_office(session_wallet());
    if (order_crosses(order, session_wallet()) || !own) {
        job_run(&finding, _("Finding their circle…"));
        return;
    }
    paying->office = office_share(own);
    office_found(paying, NULL);
}
