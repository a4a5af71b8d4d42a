#include "tui/screens/home/start.h"

#include "base/memory.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"
#include "tui/screens/airgap/screens.h"
#include "tui/screens/home/menu.h"
#include "tui/screens/home/screens.h"
#include "tui/screens/keys/screens.h"
#include "tui/screens/pay/screens.h"
#include "tui/screens/shop/screens.h"
#include "wallet/home/circle.h"
#include "wallet/shop/standing.h"

/* The link that the program was started with, until it has been offered. */
static const char *waiting_link;
static const char *waiting_screen;

/* A link only ever opens a review. */
static void offer_link(const char *text)
{
    const struct wallet *wallet = session_wallet();
    struct link link;
    struct error error;
    bool is_short = short_link_is_meant(text);
    bool allow_local = wallet->allow_local || session_request()->allow_local;
    if (!is_short && !circle_parse_link(&link, text, allow_local, &error))
        dialog_error(&error);
    else if (is_short || link.has_receiver)
        payee_open(text);
    else if (!pin_equal(&link.pin, &wallet->link.pin))
        welcome_open(text);
}

static void open_next(void)
{
    const struct wallet *wallet = session_wallet();
    if (!wallet->has_circle) {
        welcome_open(waiting_link);
    } else if (!wallet->has_key) {
        key_setup_open();
    } else {
        home_open();
        if (waiting_link)
            offer_link(TAKE(waiting_link));
        else if (waiting_screen)
            menu_open_named(TAKE(waiting_screen));
        else if (session_request()->offline)
            air_gap_open();
        else if (wallet->can_sign && standing_count_due(session_wallet()) > 0)
            standing_open();
    }
}

void start_first(void)
{
    waiting_link = session_request()->link;
    waiting_screen = session_request()->screen;
    open_next();
}

void start_over(void)
{
    struct error error;
    bool is_open = session_switch(NULL, &error);
    screen_close_all();
    open_next();
    if (!is_open)
        dialog_error(&error);
}
