#include "tui/screens/home/menu.h"

#include "base/i18n.h"
#include "base/text.h"
#include "tui/app/live.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/chooser.h"
#include "tui/screens/airgap/screens.h"
#include "tui/screens/heart/screens.h"
#include "tui/screens/history/screens.h"
#include "tui/screens/home/screens.h"
#include "tui/screens/keys/screens.h"
#include "tui/screens/market/screens.h"
#include "tui/screens/pay/screens.h"
#include "tui/screens/people/screens.h"
#include "tui/screens/report/screens.h"
#include "tui/screens/shop/screens.h"
#include "wallet/people/membership.h"

/* The keys that the home screen names. The others work there too. */
#define ANNOUNCED "!jprhewv"

enum {
    HELP_COLUMN = 19,
    HELP_LABEL_WIDTH = -15 /* what the key and the gaps leave of it */
};

static bool is_online(void)
{
    return session_net() != NULL;
}

static bool can_pay(void)
{
    return is_online() && session_wallet()->can_sign;
}

static bool only_watches(void)
{
    return is_online() && !session_wallet()->can_sign;
}

static bool can_join(void)
{
    return can_pay() && (live_state().balance.status == BALANCE_NOT_MEMBER ||
                         membership_needs_act(session_wallet(), MEMBERSHIP_PROVEN));
}

static bool has_alarm(void)
{
    struct balance balance = live_state().balance;
    return balance.alarm || balance.status == BALANCE_FORK;
}

static void open_join(void)
{
    join_open(NULL);
}

static void open_payee(void)
{
    payee_open(NULL);
}

static const struct choice choices[] = {
    {'!', N_("alarm"), N_("See the fork, and pass its evidence on"), alarm_open, has_alarm},
    {'j', N_("join"), N_("Ask to become a member"), open_join, can_join},
    {'p', N_("pay"), N_("Pay a member of this or another circle"), open_payee, can_pay},
    {'p', N_("pay"), N_("Prepare a payment for the signing box"), prepare_open_payment,
     only_watches},
    {'r', N_("request"), N_("Ask for a payment, with a link and a QR code"), request_form_open,
     NULL},
    {'h', N_("history"), N_("Scroll and search all your entries"), history_open, NULL},
    {'e', N_("market"), N_("See what members offer and want, and post yours"), market_open, NULL},
    {'w', N_("messages"), N_("Read and write messages, and send or pay bills"), messages_open,
     NULL},
    {'c', N_("contacts"), N_("Keep your own names for people"), contacts_open, NULL},
    {'v', N_("Heart"), N_("See what the stewards decide, vote, and fund projects"), heart_open,
     heart_applies},
    {'t', N_("till"), N_("Take payments at a counter"), till_open, NULL},
    {'R', N_("requests"), N_("See which of your requests are paid"), requests_open, NULL},
    {'T', N_("takings"), N_("Close the day: sales, refunds, and what is open"), takings_open, NULL},
    {'S', N_("standing"), N_("Keep orders to pay each week or month"), standing_open, can_pay},
    {'X', N_("labels"), N_("Carry labels between a till and the key's home"), labels_open, NULL},
    {'o', N_("payments"), N_("See what became of your payments"), payments_open, NULL},
    {'x', N_("statements"), N_("Close a month or a quarter, and export it"), periods_open, NULL},
    {'f', N_("find"), N_("Find a member by name"), find_open, NULL},
    {'N', N_("name"), N_("Publish the name that members find you by"), name_open, can_pay},
    {'B', N_("payroll"), N_("Pay each row of a spreadsheet"), payroll_open, can_pay},
    {'g', N_("air gap"), N_("Prepare, sign and send files; check receipts"), air_gap_open, NULL},
    {'k', N_("keys"), N_("Show, export or back up your key"), keys_open, NULL},
    {'b', N_("backup"), N_("Save all that the relays can't give back"), backup_open, NULL},
    {'s', N_("circles"), N_("Switch to another circle, or add one"), circles_open, NULL},
    {'n', N_("network"), N_("See the relays, and how the balance was proven"), network_open, NULL},
    {'M', N_("members"), N_("See every member's balance and limit"), members_open, is_online},
    {'y', N_("report"), N_("Sum up the circle's year, and print it"), report_open, is_online},
    {'a', N_("audit"), N_("Check the circle's whole ledger"), audit_open, is_online},
    {'L', N_("leave"), N_("End your membership, and get a reference"), leave_open, is_online},
};

static const struct chooser menu = {.choices = choices, .count = ARRAY_LEN(choices)};

static void open_menu(void *state)
{
    (void)state;
    chooser_open(&menu);
}

void menu_describe_keys(struct view *view)
{
    const struct choice *choice;
    for (size_t i = 0; (choice = chooser_at(&menu, i)); i++)
        choice_offer(view, choice, strchr(ANNOUNCED, choice->key) != NULL);
    view_action(view, 'm', _("more"), open_menu);
    view_action(view, '?', _("help"), help_open);
    view_action(view, 'q', _("quit"), screen_back);
}

void menu_describe_help(struct view *view)
{
    struct row *row = NULL;
    const struct choice *choice;
    for (size_t i = 0; (choice = chooser_at(&menu, i)); i++) {
        if (view_is_plain(view)) {
            view_pair(view, _(choice->label), STYLE_PLAIN, "%s", _(choice->purpose));
            continue;
        }
        if (i % max_size(view_width(view) / HELP_COLUMN, 1) == 0)
            row = view_row(view);
        row_add(row, STYLE_KEY, "%c ", choice->key);
        row_column(row, HELP_LABEL_WIDTH, STYLE_PLAIN, "%s", _(choice->label));
    }
    if (!view_is_plain(view))
        view_text(view, STYLE_QUIET, _("m lists these with what each is for."));
}

void menu_open_named(const char *name)
{
    const struct choice *choice;
    for (size_t i = 0; (choice = chooser_at(&menu, i)); i++)
        if (text_equal(choice->label, name))
            choice->open();
}
