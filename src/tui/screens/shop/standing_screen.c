#include "tui/screens/shop/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"
#include "tui/screens/pay/screens.h"
#include "wallet/shop/standing.h"

enum {
    NAME_WIDTH = -18,
    TERMS_WIDTH = -24
};

struct standing_form {
    struct order payment;
    struct field name;
    struct field amount;
    struct field every;
    struct field first;
    struct field last;
    struct error error;
};

static void form_free(void *state)
{
    struct standing_form *form = state;
    struct field *fields[] = {&form->name, &form->amount, &form->every, &form->first, &form->last};
    for (size_t i = 0; i < ARRAY_LEN(fields); i++)
        field_clear(fields[i]);
    free(form);
}

static bool store(void *state, struct job *job, struct error *error)
{
    struct standing_form *form = state;
    struct standing_terms terms = {field_text(&form->name), field_text_if_any(&form->every),
                                   field_text_if_any(&form->first), field_text_if_any(&form->last)};
    struct wallet *wallet = job_wallet(job, error);
    const struct office *office =
        wallet ? order_office(&form->payment, wallet, job_patience(job), error) : NULL;
    return office &&
           order_set_price(&form->payment, field_text(&form->amount), &office->currency, error) &&
           standing_add(wallet, &terms, &form->payment, &office->currency, error);
}

static void stored(void *state, const struct error *error)
{
    struct standing_form *form = state;
    job_keep_error(&form->error, error);
    if (!error)
        screen_close_steps();
}

static void submit(void *state)
{
    (void)state;
    static const struct job_type type = {.work = store, .done = stored};
    job_run(&type, _("Finding their circle…"));
}

static struct phrase receiver_of(const struct link *to)
{
    struct person person = person_recall(session_wallet(), &to->pin.id, &to->receiver);
    return person_label(&person);
}

static void describe_form(void *state, struct view *view)
{
    struct standing_form *form = state;
    bool crosses = order_crosses(&form->payment, session_wallet());
    view_title(view, _("A standing order to %s"), receiver_of(&form->payment.to).text);
    view_field(view, _("Name"), &form->name);
    view_field(view,
               crosses ? _("Amount in their currency")
                       : phrase_format(_("Amount in %s"), session_currency().code).text,
               &form->amount);
    view_field(view, _("Every"), &form->every);
    view_field(view, _("First day"), &form->first);
    view_field(view, _("Last day"), &form->last);
    view_error(view, &form->error);
    view_onward(view, _("save"), submit);
}

static void open_form(const struct link *to)
{
    static const struct screen_type type = {.describe = describe_form, .free = form_free};
    struct standing_form *form = xmalloc(sizeof *form);
    *form = (struct standing_form){
        .payment.to = *to,
        .name.hint = _("such as rent"),
        .every.hint = _("month, or type week"),
        .first.hint = _("today, or like 2027-01-01"),
        .last = {.is_optional = true, .hint = _("optional")},
    };
    screen_open_step(&type, form);
}

struct standing_screen {
    struct standing_list orders;
    struct day today;
    struct list list;
};

static void standing_free(void *state)
{
    struct standing_screen *screen = state;
    standing_list_clear(&screen->orders);
    free(screen);
}

static void refresh(void *state)
{
    struct standing_screen *screen = state;
    standing_read(&screen->orders, session_wallet());
    screen->today = calendar_today(session_wallet());
}

static void describe_row(void *state, size_t index, struct row *row)
{
    const struct standing_screen *screen = state;
    const struct standing_order *order = &screen->orders.items[index];
    row_column(row, NAME_WIDTH, STYLE_PLAIN, "%s", order->name);
    row_column(row, TERMS_WIDTH, STYLE_PLAIN, "%s", standing_terms_phrase(order).text);
    row_add(row, standing_is_due(order, screen->today) ? STYLE_WARNING : STYLE_QUIET, "%s",
            standing_state_phrase(order, screen->today).text);
}

static struct standing_order *selected(const struct standing_screen *screen)
{
    return &screen->orders.items[list_selection(&screen->list, screen->orders.count)];
}

static void pay(void *state, size_t index)
{
    const struct standing_screen *screen = state;
    const struct standing_order *order = &screen->orders.items[index];
    struct order payment = standing_payment(order);
    if (standing_is_due(order, screen->today))
        amount_open(&payment);
    else
        screen_notice(STYLE_PLAIN, _("Nothing is due."));
}

static void add(void *state)
{
    (void)state;
    payee_choose(_("Whom will the standing order pay?"), open_form);
}

/* What a dialog asks about can't change, since only the top screen is refreshed. */
static void skip(void *state)
{
    struct error error;
    if (!standing_skip(session_wallet(), selected(state), &error))
        dialog_error(&error);
}

static void ask_skip(void *state)
{
    dialog_confirm(_("Leave this payment out?"), standing_payment(selected(state)).memo, _("skip"),
                   skip);
}

static void remove_order(void *state)
{
    struct error error;
    if (!standing_remove(session_wallet(), selected(state), &error))
        dialog_error(&error);
}

static void ask_remove(void *state)
{
    dialog_confirm(_("Remove this standing order?"), selected(state)->name, _("remove"),
                   remove_order);
}

static void describe_order(struct view *view, const struct standing_order *order, struct day today)
{
    view_title(view, "%s", order->name);
    view_pair(view, _("To"), STYLE_PLAIN, "%s", receiver_of(&order->to).text);
    view_pair(view, _("Amount"), STYLE_STRONG, "%s", standing_terms_phrase(order).text);
    view_pair(view, _("When"), STYLE_PLAIN, "%s", period_phrase(order->days).text);
    view_pair(view, _("Status"), STYLE_PLAIN, "%s", standing_state_phrase(order, today).text);
}

static void describe(void *state, struct view *view)
{
    struct standing_screen *screen = state;
    size_t count = screen->orders.count;
    struct view *beside = count > 0 ? view_beside(view) : NULL;
    if (beside)
        describe_order(beside, selected(screen), screen->today);
    view_title(view, _("Standing orders"));
    view_list(view, &screen->list, count);
    view_gap(view);
    view_text(view, STYLE_QUIET,
              _("Krog offers what is due when it opens. Nothing is paid without your review, and "
                "no period twice."));
    view_action(view, 'a', _("add"), add);
    if (count == 0)
        return;
    view_action(view, 's', _("skip"), ask_skip);
    view_action(view, 'd', _("remove"), ask_remove);
}

void standing_open(void)
{
    static const struct screen_type type = {describe, refresh, standing_free};
    struct standing_screen *screen = xcalloc(1, sizeof *screen);
    screen->list = (struct list){.describe = describe_row, .choose = pay, .verb = _("pay")};
    refresh(screen);
    for (size_t i = screen->orders.count; i > 0; i--)
        if (standing_is_due(&screen->orders.items[i - 1], screen->today))
            screen->list.selected = i - 1;
    screen_open(&type, screen);
}
