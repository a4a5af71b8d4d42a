#include "tui/screens/shop/screens.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/job.h"
#include "tui/app/live.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/batch_view.h"
#include "tui/parts/dialog.h"
#include "tui/parts/ledger_row.h"
#include "tui/screens/history/screens.h"
#include "wallet/shop/takings.h"

/* The list has the open requests, then the unmatched payments, and then the other entries. */
struct takings_screen {
    struct calendar calendar;
    struct period period;
    struct takings takings;
    struct numbers others; /* newest first */
    struct phrase gaps;
    struct list list;
    size_t width;

    /* The job's while it runs. */
    bool is_reading;
    bool is_stale;
    struct takings read;

    bool is_read;
};

static void takings_screen_free(void *state)
{
    struct takings_screen *screen = state;
    calendar_clear(&screen->calendar);
    takings_clear(&screen->takings);
    takings_clear(&screen->read);
    numbers_clear(&screen->others);
    free(screen);
}

static bool add_up(void *state, struct job *job, struct error *error)
{
    struct takings_screen *screen = state;
    struct wallet *wallet = job_wallet(job, error);
    if (wallet)
        takings_read(&screen->read, wallet, &screen->calendar, screen->period);
    return wallet && db_check(wallet->db, error);
}

static void list_others(struct takings_screen *screen)
{
    const struct takings *takings = &screen->takings;
    size_t strays = takings->strays.count;
    numbers_clear(&screen->others);
    for (size_t i = takings->entries.count; i > 0; i--) {
        int64_t seq = takings->entries.items[i - 1];
        if (strays > 0 && takings->strays.items[strays - 1] == seq)
            strays--;
        else
            ARRAY_PUSH(screen->others.items, screen->others.count, seq);
    }
}

static void refresh(void *state);

static void added_up(void *state, const struct error *error)
{
    struct takings_screen *screen = state;
    screen->is_reading = false;
    if (error) {
        screen_notice(STYLE_BAD, "%s", error->message);
        return;
    }
    takings_clear(&screen->takings);
    screen->takings = screen->read;
    screen->read = (struct takings){0};
    screen->is_read = true;
    list_others(screen);
    if (screen->is_stale)
        refresh(screen);
}

static void refresh(void *state)
{
    static const struct job_type type = {.work = add_up, .done = added_up};
    struct takings_screen *screen = state;
    screen->is_stale = screen->is_reading;
    if (screen->is_reading)
        return;
    struct balance balance = live_state().balance;
    SCOPED(coverage) coverage = {0};
    history_cover(session_wallet(), &balance, calendar_interval(&screen->calendar, screen->period),
                  &coverage);
    screen->gaps = coverage_phrase(&coverage, &balance);
    screen->is_reading = true;
    job_start_on(&type, screen);
}

struct takings_row {
    int64_t request; /* or 0 for an entry */
    int64_t seq;
    bool is_stray;
};

static struct takings_row item_at(const struct takings_screen *screen, size_t index)
{
    const struct takings *takings = &screen->takings;
    if (index < takings->open.count)
        return (struct takings_row){.request = takings->open.items[index]};
    index -= takings->open.count;
    if (index < takings->strays.count)
        return (struct takings_row){.seq = takings->strays.items[index], .is_stray = true};
    index -= takings->strays.count;
    return (struct takings_row){.seq = screen->others.items[index]};
}

static void describe_row(void *state, size_t index, struct row *row)
{
    const struct takings_screen *screen = state;
    struct takings_row item = item_at(screen, index);
    struct payment_request request;
    struct posting posting;
    if (request_load(session_wallet(), item.request, &request))
        request_describe_row(row, &request);
    else if (history_posting(session_wallet(), item.seq, &posting))
        ledger_row_of_arrival(row, &posting, item.is_stray, screen->width);
}

static void choose_row(void *state, size_t index)
{
    const struct takings_screen *screen = state;
    struct takings_row item = item_at(screen, index);
    struct payment_request request;
    if (request_load(session_wallet(), item.request, &request))
        request_open(&request);
    else
        entry_open(item.seq);
}

static size_t count_rows(const struct takings *takings)
{
    return takings->open.count + takings->entries.count;
}

static struct takings_row selected(const struct takings_screen *screen)
{
    size_t count = count_rows(&screen->takings);
    return count > 0 ? item_at(screen, list_selection(&screen->list, count))
                     : (struct takings_row){0};
}

static void match(void *state)
{
    match_open(selected(state).seq);
}

static bool save_page(void *state, const char *path, struct error *error)
{
    const struct takings_screen *screen = state;
    SCOPED(buf) page = {0};
    takings_page(&page, &screen->takings, session_wallet(), &screen->calendar, !*screen->gaps.text);
    if (!db_check(session_wallet()->db, error) || !file_create(path, page.data, page.length, error))
        return false;
    screen_notice(STYLE_GOOD, _("Saved as %s"), path);
    return true;
}

static void ask_path(void *state)
{
    const struct takings_screen *screen = state;
    AUTO_FREE char *name = xasprintf("~/takings-%s.html", day_text(screen->period.last).text);
    dialog_ask_file(
        &(struct dialog_question){.title = _("Save a page to print"),
                                  .value = screen->period.has_last ? name : "~/takings.html",
                                  .verb = _("save"),
                                  .accept = save_page});
}

static void open_period(struct period period);

static void pick_days(void *state)
{
    (void)state;
    period_pick(_("The takings of which days?"), open_period);
}

static void describe(void *state, struct view *view)
{
    struct takings_screen *screen = state;
    if (!screen->is_read) {
        view_hold_script(view);
        view_text(view, STYLE_QUIET, _("Adding up…"));
        return;
    }
    struct takings_row item = selected(screen);
    struct payment_request request;
    struct view *beside = count_rows(&screen->takings) > 0 ? view_beside(view) : NULL;
    if (beside && request_load(session_wallet(), item.request, &request))
        request_describe(beside, &request);
    else if (beside)
        entry_describe(beside, item.seq);
    screen->width = view_width(view);
    struct currency currency = session_currency();
    SCOPED(summary) summary = {0};
    summary_of_takings(&summary, &screen->takings, &currency);
    summary_describe(view, &summary);
    if (*screen->gaps.text)
        view_text(view, STYLE_WARNING, "%s", screen->gaps.text);
    view_gap(view);
    view_list(view, &screen->list, count_rows(&screen->takings));
    row_add(view_status(view), STYLE_QUIET, _("Still open: %zu · unmatched: %zu"),
            screen->takings.open.count, screen->takings.strays.count);
    live_describe(view_status(view));
    if (item.is_stray)
        view_action(view, 'm', _("match"), match);
    view_action(view, 'p', _("save to print"), ask_path);
    view_action(view, 'd', _("other days"), pick_days);
}

static void open_period(struct period period)
{
    static const struct screen_type type = {describe, refresh, takings_screen_free};
    struct takings_screen *screen = xcalloc(1, sizeof *screen);
    struct error error;
    if (!calendar_load(&screen->calendar, session_wallet(), &error)) {
        dialog_error(&error);
        free(screen);
        return;
    }
    screen->period = period;
    screen->list = (struct list){.describe = describe_row, .choose = choose_row, .verb = _("open")};
    screen_open(&type, screen);
}

void takings_open(void)
{
    open_period(period_around(calendar_today(session_wallet()), PERIOD_DAY, 0));
}
