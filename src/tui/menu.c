#include "tui/menu.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "tui/alarm_screen.h"
#include "tui/audit_screen.h"
#include "tui/backup_screen.h"
#include "tui/batch_form.h"
#include "tui/circles_screen.h"
#include "tui/contacts_screen.h"
#include "tui/desk.h"
#include "tui/help.h"
#include "tui/history_screen.h"
#include "tui/join.h"
#include "tui/keys_screen.h"
#include "tui/live.h"
#include "tui/name_screen.h"
#include "tui/network_screen.h"
#include "tui/payee.h"
#include "tui/payments.h"
#include "tui/request_screen.h"
#include "tui/screen.h"
#include "tui/session.h"
#include "tui/statement_screen.h"
#include "tui/till.h"

enum {
    LABEL_WIDTH = -14
};

struct item {
    int32_t key;
    bool is_announced; /* at the bottom of the home screen, where few fit */
    const char *label;
    const char *purpose;
    void (*open)(void);
    bool (*applies)(void); /* or NULL for always */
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
    return can_pay() && live_state().balance.status == BALANCE_NOT_MEMBER;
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

static const struct item items[] = {
    {'!', true, N_("alarm"), N_("See the fork, and pass its evidence on"), alarm_open, has_alarm},
    {'j', true, N_("join"), N_("Ask to become a member"), open_join, can_join},
    {'p', true, N_("pay"), N_("Pay a member of this or another circle"), open_payee, can_pay},
    {'p', true, N_("pay"), N_("Prepare a payment for the signing box"), prepare_open_payment,
     only_watches},
    {'r', true, N_("request"), N_("Ask for a payment, with a link and a QR code"), request_open,
     NULL},
    {'h', true, N_("history"), N_("Scroll and search all your entries"), history_open, NULL},
    {'c', true, N_("contacts"), N_("Keep your own names for people"), contacts_open, NULL},
    {'t', false, N_("till"), N_("Take payments at a counter"), till_open, NULL},
    {'R', false, N_("requests"), N_("See which of your requests are paid"), requests_open, NULL},
    {'o', false, N_("payments"), N_("See what became of your payments"), payments_open, NULL},
    {'x', false, N_("statements"), N_("Close a month or a quarter, and export it"), statements_open,
     NULL},
    {'f', false, N_("find"), N_("Find a member by name"), find_open, NULL},
    {'N', false, N_("name"), N_("Publish the name that members find you by"), name_open, can_pay},
    {'B', false, N_("payroll"), N_("Pay each row of a spreadsheet"), payroll_open, can_pay},
    {'g', false, N_("air gap"), N_("Prepare, sign and send files; check receipts"), desk_open,
     NULL},
    {'k', false, N_("keys"), N_("Show, export or back up your key"), keys_open, NULL},
    {'b', false, N_("backup"), N_("Save all that the relays can't give back"), backup_open, NULL},
    {'s', false, N_("circles"), N_("Switch to another circle, or add one"), circles_open, NULL},
    {'n', true, N_("network"), N_("See the relays, and how the balance was proven"), network_open,
     NULL},
    {'a', false, N_("audit"), N_("Check the circle's whole ledger"), audit_open, is_online},
};

static bool applies(const struct item *item)
{
    return !item->applies || item->applies();
}

/* The item with this index among those that apply, or NULL. */
static const struct item *item_at(size_t index)
{
    for (size_t i = 0; i < ARRAY_LEN(items); i++)
        if (applies(&items[i]) && index-- == 0)
            return &items[i];
    return NULL;
}

static void open_item(void *argument)
{
    const struct item *item = argument;
    screen_back_to(NULL);
    item->open();
}

static void offer(struct view *view, const struct item *item, bool is_announced)
{
    view_action_on(view, item->key, is_announced ? _(item->label) : NULL, open_item, (void *)item);
}

static void describe_item(void *state, size_t index, struct row *row)
{
    (void)state;
    const struct item *item = item_at(index);
    if (!item)
        return;
    row_column(row, -1, STYLE_KEY, "%c", item->key);
    row_column(row, LABEL_WIDTH, STYLE_PLAIN, "%s", _(item->label));
    row_add(row, STYLE_QUIET, "%s", _(item->purpose));
}

static void choose_item(void *state, size_t index)
{
    (void)state;
    const struct item *item = item_at(index);
    if (item)
        open_item((void *)item);
}

/* Here j and k move, as in any list. */
static void describe_menu(void *list, struct view *view)
{
    size_t count = 0;
    for (const struct item *item; (item = item_at(count)); count++)
        if (item->key != 'j' && item->key != 'k')
            offer(view, item, false);
    view_list(view, list, count);
}

static void open_menu(void *state)
{
    (void)state;
    static const struct screen_type type = {.describe = describe_menu, .free = free};
    struct list *list = xmalloc(sizeof *list);
    *list = (struct list){.describe = describe_item, .choose = choose_item, .verb = _("open")};
    screen_open(&type, list);
}

/* A numbered menu has room for them all. */
void menu_describe_keys(struct view *view)
{
    const struct item *item;
    for (size_t i = 0; (item = item_at(i)); i++)
        offer(view, item, item->is_announced || view_is_plain(view));
    view_action(view, 'm', view_is_plain(view) ? NULL : _("more"), open_menu);
    view_action(view, '?', _("help"), help_open);
    view_action(view, 'q', _("quit"), screen_back);
}

void menu_describe_help(struct view *view)
{
    const struct item *item;
    for (size_t i = 0; (item = item_at(i)); i++) {
        AUTO_FREE char *key = press_name(item->key);
        view_pair(view, view_is_plain(view) ? _(item->label) : key, STYLE_PLAIN, "%s",
                  _(item->purpose));
    }
}

void menu_open_named(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(items); i++)
        if (text_equal(items[i].label, name))
            items[i].open();
}
