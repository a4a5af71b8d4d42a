#include "tui/screens/airgap/screens.h"

#include "base/i18n.h"
#include "tui/app/live.h"
#include "tui/app/session.h"
#include "tui/parts/chooser.h"
#include "tui/screens/history/screens.h"
#include "tui/screens/keys/screens.h"
#include "tui/screens/pay/screens.h"
#include "wallet/home/backup.h"

static bool is_online(void)
{
    return session_net() != NULL;
}

static bool is_offline(void)
{
    return !is_online();
}

static bool can_sign(void)
{
    return session_wallet()->can_sign;
}

static bool may_join(void)
{
    return is_online() && live_state().balance.status != BALANCE_PROVEN;
}

static const struct choice choices[] = {
    {'p', N_("prepare a payment"), N_("Write a file for the signing box"), prepare_open_payment,
     is_online},
    {'P', N_("prepare a payroll"), N_("The same for each row of a CSV"), prepare_open_payroll,
     is_online},
    {'J', N_("prepare to join"), N_("The same for asking to join"), prepare_open_join, may_join},
    {'n', N_("prepare a name"), N_("The same for a public name"), prepare_open_name, is_online},
    {'s', N_("sign"), N_("Check a prepared file, and sign it"), sign_open, can_sign},
    {'e', N_("send"), N_("Send what the signing box has signed"), send_open, is_online},
    {'l', N_("log"), N_("See what was signed here"), signing_log_open, can_sign},
    {'c', N_("daily cap"), N_("Limit what is signed in 24 hours"), signing_log_open_cap, can_sign},
    {'r', N_("receipt"), N_("Make the proof of a payment"), receipt_open_asking, NULL},
    {'v', N_("verify"), N_("Check someone's receipt"), verify_open, NULL},
    {'K', N_("keys"), N_("Show, export or back up the key"), keys_open, is_offline},
};

static void introduce(struct view *view)
{
    view_title(view, is_online() ? _("Air gap and receipts") : _("Signing box"));
    view_text(view, STYLE_PLAIN,
              is_online() ? _("Prepare here, sign where the key is, and send from here.")
                          : _("Krog is offline, and opens no connection of any kind."));
    if (is_offline() && backup_is_due(session_wallet()))
        view_text(view, STYLE_WARNING, _("Your key has no backup yet. Press K to make one."));
}

void air_gap_open(void)
{
    static const struct chooser chooser = {introduce, choices, ARRAY_LEN(choices)};
    chooser_open(&chooser);
}
