#include "tui/screens/home/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/backfill.h"
#include "tui/app/live.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/ledger_row.h"
#include "tui/screens/heart/watch.h"
#include "tui/screens/history/screens.h"
#include "tui/screens/home/home_side.h"
#include "tui/screens/home/menu.h"
#include "tui/screens/keys/screens.h"
#include "tui/screens/pay/screens.h"
#include "tui/term/glyphs.h"
#include "wallet/history/history.h"

enum {
    POSTINGS_MAX = 60,
    OPEN_MAX = 8,
    PLAIN_ROWS = 5,
    PLOT_DAYS = 30,
    PLOT_STRIDE = 3, /* days a column, unless the window is wide */
    PLOTTED_FROM = 40,
    WIDE_FROM = 104,
    NEWS_FOR_S = 10 * SECONDS_PER_MINUTE,
};

struct home_screen {
    struct live *live;
    struct watch *watch;
    struct payment open[OPEN_MAX]; /* newest first */
    size_t open_count;
    struct posting postings[POSTINGS_MAX];
    size_t posting_count;
    struct payment newest; /* stored_at is 0 if there is none */
    int64_t plot[PLOT_DAYS];
    bool has_plot;
    struct home_side side;
    struct list list;
    size_t width;
};

static void home_free(void *state)
{
    struct home_screen *home = state;
    live_free(home->live);
    watch_free(home->watch);
    free(home);
}

static bool is_shown_as_open(const struct home_screen *home, const struct posting *posting)
{
    for (size_t i = 0; posting->has_note && i < home->open_count; i++)
        if (digest_equal(&home->open[i].note.id, &posting->note))
            return true;
    return false;
}

static void read_payments(struct home_screen *home, struct wallet *wallet)
{
    SCOPED(payment_list) open = {0};
    SCOPED(payment_list) newest = {0};
    if (!payments_list(wallet, PAYMENTS_OPEN, OPEN_MAX, &open, NULL) ||
        !payments_list(wallet, PAYMENTS_ALL, 1, &newest, NULL))
        return;
    home->open_count = 0;
    for (size_t i = open.count; i > 0; i--) {
        struct payment *payment = &home->open[home->open_count];
        home->open_count += payment_load(wallet, &open.notes[i - 1], payment, NULL) &&
                            payment_status_is_open(payment->status);
    }
    if (newest.count == 0 || !payment_load(wallet, &newest.notes[0], &home->newest, NULL))
        home->newest.stored_at = 0;
    if (home->open_count > 0)
        live_nudge();
}

static void refresh(void *state)
{
    struct home_screen *home = state;
    read_payments(home, session_wallet());
    home_side_read(&home->side);
    watch_refresh();
    size_t count = postings_recent(session_wallet(), home->postings, POSTINGS_MAX);
    home->posting_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!is_shown_as_open(home, &home->postings[i]))
            home->postings[home->posting_count++] = home->postings[i];
    struct balance balance = live_state().balance;
    home->has_plot =
        count > 0 && history_plot(session_wallet(), &balance, clock_now(), home->plot, PLOT_DAYS);
}

static void describe_row(void *state, size_t index, struct row *row)
{
    struct home_screen *home = state;
    if (index < home->open_count)
        ledger_row_of_payment(row, &home->open[index], home->width);
    else
        ledger_row_of_posting(row, &home->postings[index - home->open_count], home->width);
}

static void choose_row(void *state, size_t index)
{
    const struct home_screen *home = state;
    if (index < home->open_count)
        payment_open(&home->open[index].note.id);
    else
        entry_open(home->postings[index - home->open_count].seq);
}

/* A minus sign is easily missed by ear. */
static struct row *describe_in_words(struct view *view, struct amount balance,
                                     const struct currency *currency)
{
    if (balance.minor < 0)
        return view_text(view, STYLE_PLAIN, _("Balance: you owe %s"),
                         phrase_money(amount_negated(balance), currency).text);
    return view_text(view, STYLE_PLAIN, _("Balance: you have %s"),
                     phrase_money(balance, currency).text);
}

static void describe_figure(struct view *view, const struct balance *balance)
{
    struct currency currency = session_currency();
    if (view_is_tall(view)) {
        view_large(view, STYLE_ORNAMENT, phrase_money(balance->line.balance, &currency).text);
        view_gap(view);
    }
    struct row *row = view_is_plain(view)
                          ? describe_in_words(view, balance->line.balance, &currency)
                          : view_pair(view, _("Balance"), STYLE_STRONG, "%s",
                                      phrase_money(balance->line.balance, &currency).text);
    row_right(row, STYLE_PLAIN, "%s", phrase_spendable(&balance->line, &currency).text);
}

/* The block of a proven balance moves on whenever anyone pays, which is no news. */
static enum style style_of_balance(enum balance_status status)
{
    if (status == BALANCE_BROKEN || status == BALANCE_FORK)
        return STYLE_BAD;
    return status == BALANCE_PROVEN ? STYLE_CLOCK : STYLE_WARNING;
}

static void describe_proof(struct view *view, const struct balance *balance)
{
    struct row *row =
        view_text(view, style_of_balance(balance->status), "%s", phrase_balance(balance).text);
    if (balance->checked_at == 0)
        return;
    int64_t now = clock_now();
    row_add(row, STYLE_CLOCK, " · ");
    row_add(row, STYLE_CLOCK, _("checked %s"), phrase_ago(balance->checked_at, now).text);
    view_tick(view, MS_PER_SECOND * phrase_ago_lasts(balance->checked_at, now));
}

/* It stands in the gap above the rows, since the proof's line leaves no room for it. */
static void describe_plot(struct view *view, const struct home_screen *home)
{
    if (!home->has_plot || home->width < PLOTTED_FROM || view_is_plain(view)) {
        view_gap(view);
        return;
    }
    AUTO_FREE char *plot =
        glyphs_plot(home->plot, PLOT_DAYS, home->width >= WIDE_FROM ? 1 : PLOT_STRIDE);
    struct row *row = view_text(view, STYLE_PLAIN, "%s", "");
    row_right(row, STYLE_ORNAMENT, "%s ", plot);
    row_right(row, STYLE_ORNAMENT, _("%d days"), PLOT_DAYS);
}

static void describe_balance(struct view *view)
{
    struct live_state live = live_state();
    const struct balance *balance = &live.balance;
    if (balance->has_line)
        describe_figure(view, balance);
    if (!live.has_asked) {
        view_hold_script(view);
        view_text(view, STYLE_QUIET,
                  balance->has_line ? _("As last seen · asking the relays…")
                                    : _("Asking the relays…"));
        return;
    }
    describe_proof(view, balance);
    if (balance->status != BALANCE_PROVEN && balance->status != BALANCE_NOT_MEMBER &&
        balance->why.code != ERROR_NONE && balance->why.code != ERROR_OFFLINE)
        view_text(view, STYLE_PLAIN, "%s", balance->why.message);
}

static void describe_first_steps(struct view *view)
{
    struct balance balance = live_state().balance;
    if (!session_wallet()->can_sign || view_is_plain(view))
        return;
    if (balance.status == BALANCE_NOT_MEMBER)
        view_text(view, STYLE_PLAIN, _("Press j to ask to join."));
    else if (balance.status == BALANCE_PROVEN && balance.line.prev == 0)
        view_text(view, STYLE_PLAIN, _("No payments yet. Press p to make your first."));
}

/* Out of a list, --plain reads out only the rows that are new. */
static void describe_rows(struct view *view, struct home_screen *home)
{
    size_t count = home->open_count + home->posting_count;
    if (count == 0)
        describe_first_steps(view);
    else if (!view_is_plain(view))
        view_list(view, &home->list, count);
    for (size_t i = 0; view_is_plain(view) && i < min_size(count, PLAIN_ROWS); i++)
        describe_row(home, i, view_row(view));
}

static void take_paste(void *state)
{
    (void)state;
    payee_open_for_paste();
}

static void describe(void *state, struct view *view)
{
    struct home_screen *home = state;
    bool has_side = home_side_describe(view, &home->side);
    home->width = view_width(view);
    describe_balance(view);
    watch_describe_notices(view);
    backup_describe_reminder(view);
    if (has_side) {
        view_gap(view);
    } else {
        home_side_describe_briefly(view, &home->side);
        describe_plot(view, home);
    }
    describe_rows(view, home);
    if (clock_now() - home->newest.stored_at < NEWS_FOR_S)
        row_add(view_status(view), style_of_status(home->newest.status), "%s",
                phrase_payment(&home->newest).text);
    else
        backfill_describe(view_status(view));
    live_describe(view_status(view));
    menu_describe_keys(view);
    if (session_wallet()->can_sign)
        view_action(view, PRESS_PASTE, NULL, take_paste);
}

void home_open(void)
{
    static const struct screen_type type = {describe, refresh, home_free};
    struct home_screen *home = xcalloc(1, sizeof *home);
    home->list = (struct list){.describe = describe_row, .choose = choose_row, .is_aside = true};
    screen_open(&type, home);
    home->live = live_start();
    home->watch = watch_start();
}
