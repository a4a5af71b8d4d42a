#include "tui/screens/market/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/prose.h"
#include "base/text.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/batch_view.h"
#include "tui/parts/dialog.h"
#include "tui/parts/ledger_row.h"
#include "tui/screens/pay/screens.h"
#include "tui/screens/people/screens.h"
#include "wallet/people/portrait.h"

enum {
    TYPE_WIDTH = 7,
    PRICE_WIDTH = 17,
    OWNER_WIDTH = 24,
    OWNER_FROM = 70,
    GAPS = 6,
    TITLE_WIDTH_MIN = 12,
    TITLE_WIDTH_MAX = 48
};

struct advert_screen {
    struct advert advert;
    bool is_gone;
    struct link owner; /* all that the job reads */
};

void advert_describe_row(struct row *row, const struct advert *advert, size_t width)
{
    const struct listing *listing = &advert->listing;
    int owner = width >= OWNER_FROM ? OWNER_WIDTH : 0;
    int64_t title = (int64_t)width - TYPE_WIDTH - PRICE_WIDTH - owner - GAPS;
    row_column(row, -TYPE_WIDTH, listing->is_want ? STYLE_WARNING : STYLE_GOOD, "%s",
               advert_type(advert));
    row_column(row, -(int)min_int64(max_int64(title, TITLE_WIDTH_MIN), TITLE_WIDTH_MAX),
               STYLE_PLAIN, "%s", listing->title);
    struct advert short_one = *advert;
    short_one.has_cost = false;
    row_column(row, -PRICE_WIDTH, STYLE_STRONG, "%s", advert_price(&short_one).text);
    struct account author = account_of_key(&listing->author);
    if (advert_is_expiring(advert, clock_now()))
        row_add(row, STYLE_WARNING, _("renew it soon"));
    else if (owner > 0)
        ledger_add_party(row, &author, advert->name.text, OWNER_WIDTH);
}

void advert_describe(struct view *view, const struct advert *advert)
{
    const struct listing *listing = &advert->listing;
    struct wallet *wallet = session_wallet();
    struct person owner = person_recall(wallet, &listing->circle, &listing->author);
    struct portrait portrait = portrait_recall(wallet, &listing->circle, &listing->author);
    SCOPED(summary) summary = {0};
    summary_of_advert(&summary, wallet, advert);
    summary_add_portrait(&summary, &portrait, false);
    summary_warn(&summary, person_warnings(&owner));
    summary_describe(view, &summary);
    view_gap(view);
    const char *rest = listing->text;
    for (char *line; (line = prose_next_line(&rest)); free(line))
        view_text(view, STYLE_PLAIN, "%s", line);
}

static void refresh(void *state)
{
    struct advert_screen *screen = state;
    screen->is_gone = !advert_load(session_wallet(), screen->advert.number, &screen->advert);
}

static bool prove_owner(void *state, struct job *job, struct error *error)
{
    const struct advert_screen *screen = state;
    struct wallet *wallet = job_wallet(job, error);
    bool is_proven = wallet && portrait_fetch(wallet, &screen->owner, job_patience(job), error);
    screen_wake();
    return is_proven;
}

static void write_to_owner(void *state)
{
    const struct advert_screen *screen = state;
    conversation_open(&screen->owner, phrase_format("%s: ", screen->advert.listing.title).text);
}

/* A price by the hour says nothing of how many, so then the amount is asked for. */
static void pay(void *state)
{
    const struct advert_screen *screen = state;
    const struct listing *listing = &screen->advert.listing;
    struct order order = {.to = screen->owner};
    if (listing->has_price && listing->per == PER_ITEM)
        order.price = listing->price;
    struct error error;
    if (order_set_message(&order, listing->title, &session_wallet()->key, &error))
        amount_open(&order);
    else
        dialog_error(&error);
}

static void open_owner(void *state)
{
    person_open(&((const struct advert_screen *)state)->owner);
}

static void edit(void *state)
{
    listing_form_open(CHANGE_EDIT, &((const struct advert_screen *)state)->advert);
}

static void renew(void *state)
{
    listing_form_open(CHANGE_RENEW, &((const struct advert_screen *)state)->advert);
}

static void take_off(void *state)
{
    listing_form_open(CHANGE_REMOVE, &((const struct advert_screen *)state)->advert);
}

static void describe(void *state, struct view *view)
{
    const struct advert_screen *screen = state;
    if (screen->is_gone) {
        view_text(view, STYLE_PLAIN, _("This listing is gone."));
        return;
    }
    advert_describe(view, &screen->advert);
    if (screen->advert.is_mine && session_net()) {
        view_action(view, 'e', _("edit"), edit);
        view_action(view, 'r', _("renew"), renew);
        view_action(view, 'd', _("remove"), take_off);
    } else if (session_wallet()->can_sign && session_net()) {
        view_action(view, 'w', _("write"), write_to_owner);
        if (!screen->advert.listing.is_want)
            view_action(view, 'p', _("pay"), pay);
    }
    view_action(view, 'o', _("owner"), open_owner);
}

void advert_open(int64_t number)
{
    static const struct screen_type type = {describe, refresh, free};
    static const struct job_type proving = {.work = prove_owner};
    struct wallet *wallet = session_wallet();
    AUTO_FREE struct advert_screen *screen = xcalloc(1, sizeof *screen);
    const struct listing *listing = &screen->advert.listing;
    struct error error;
    error_setf(&error, ERROR_NOT_FOUND, _("This listing is gone."));
    if (!advert_load(wallet, number, &screen->advert) ||
        !person_address(wallet, &listing->circle, &listing->author, &screen->owner, &error)) {
        dialog_error(&error);
        return;
    }
    screen_open(&type, TAKE(screen));
    if (session_net())
        job_start(&proving);
}
