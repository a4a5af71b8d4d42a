#include "tui/screens/history/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"
#include "wallet/history/books.h"
#include "wallet/history/export.h"

struct statement_screen {
    struct calendar calendar;
    struct period period;
    struct balance balance;
    struct coverage coverage;
    struct turnover turnover;
    struct totals totals;
    enum export_format format;
    char *path;
};

static void statement_free(void *state)
{
    struct statement_screen *screen = state;
    calendar_clear(&screen->calendar);
    coverage_clear(&screen->coverage);
    free(screen->path);
    free(screen);
}

static void report(void *job, size_t fetched, int64_t height)
{
    (void)height;
    job_report(job, 0, 0, _("Fetching your history: %zu blocks so far…"), fetched);
}

static bool draw_up(void *state, struct job *job, struct error *error)
{
    struct statement_screen *screen = state;
    struct wallet *wallet = job_wallet(job, error);
    if (!wallet || !calendar_load(&screen->calendar, wallet, error))
        return false;
    struct error trouble;
    screen->balance =
        history_sync(wallet, &(struct lines_progress){report, job}, job_patience(job), &trouble);
    struct interval interval = calendar_interval(&screen->calendar, screen->period);
    history_cover(wallet, &screen->balance, interval, &screen->coverage);
    screen->turnover = history_turnover(wallet, interval);
    screen->totals = books_totals(wallet, interval);
    return db_check(wallet->db, error);
}

static void drawn_up(void *state, const struct error *error)
{
    (void)state;
    if (!error)
        return;
    screen_close();
    dialog_error(error);
}

static bool save(void *state, struct job *job, struct error *error)
{
    const struct statement_screen *screen = state;
    struct export_setup setup = {screen->format, &screen->calendar, screen->period,
                                 &screen->coverage};
    struct wallet *wallet = job_wallet(job, error);
    return wallet && export_save(wallet, &setup, screen->path, error);
}

static void saved(void *state, const struct error *error)
{
    const struct statement_screen *screen = state;
    if (error)
        dialog_error(error);
    else
        screen_notice(STYLE_GOOD, _("Saved as %s"), screen->path);
}

static void start_saving(void *state)
{
    (void)state;
    static const struct job_type type = {.work = save, .done = saved};
    job_run(&type, _("Writing the statement…"));
}

static bool take_path(void *state, const char *answer, struct error *error)
{
    (void)error;
    struct statement_screen *screen = state;
    free(screen->path);
    screen->path = xstrdup(answer);
    return true;
}

static void ask_path(struct statement_screen *screen, enum export_format format)
{
    static const char *const endings[] = {
        [EXPORT_CSV] = "csv", [EXPORT_JOURNAL] = "journal", [EXPORT_PAGE] = "html"};
    struct period period = screen->period;
    struct day last = period.has_last ? period.last : calendar_day(&screen->calendar, clock_now());
    AUTO_FREE char *name =
        xasprintf("~/krog-%s-to-%s.%s", period.has_first ? day_text(period.first).text : "start",
                  day_text(last).text, endings[format]);
    screen->format = format;
    dialog_ask_file(&(struct dialog_question){.title = _("Save the statement"),
                                              .value = name,
                                              .verb = _("save"),
                                              .accept = take_path,
                                              .then = start_saving});
}

static void save_csv(void *state)
{
    ask_path(state, EXPORT_CSV);
}

static void save_journal(void *state)
{
    ask_path(state, EXPORT_JOURNAL);
}

static void save_page(void *state)
{
    ask_path(state, EXPORT_PAGE);
}

static void open_entries(void *state)
{
    const struct statement_screen *screen = state;
    history_open_on(period_text(screen->period).text);
}

static void describe_balance(struct view *view, const char *label, struct amount amount,
                             bool is_known)
{
    struct currency currency = session_currency();
    view_pair(view, label, is_known ? STYLE_STRONG : STYLE_WARNING, "%s",
              is_known ? phrase_money(amount, &currency).text : _("not known"));
}

static void describe_statement(void *state, struct view *view)
{
    const struct statement_screen *screen = state;
    const struct coverage *coverage = &screen->coverage;
    struct currency currency = session_currency();
    view_title(view, _("Statement: %s"), period_phrase(screen->period).text);
    describe_balance(view, _("Opening balance"), coverage->opening, coverage->has_opening);
    view_pair(view, "", STYLE_PLAIN, "%s", turnover_phrase(&screen->turnover, &currency).text);
    describe_balance(view, _("Closing balance"), coverage->closing, coverage->has_closing);
    view_gap(view);
    for (enum heading heading = 0; heading < HEADING_COUNT; heading++) {
        if (screen->totals.of[heading].minor != 0)
            view_pair(view, heading_phrase(heading), STYLE_PLAIN, "%s",
                      phrase_change(screen->totals.of[heading], &currency).text);
        if (heading == HEADING_PROJECTS)
            view_pair(view, _("Revenue"), STYLE_STRONG, "%s",
                      phrase_money(totals_revenue(&screen->totals), &currency).text);
    }
    view_gap(view);
    if (coverage->is_complete)
        view_text(view, STYLE_GOOD, _("Complete, as of block %lld."),
                  (long long)screen->balance.height);
    else
        view_text(view, STYLE_WARNING, "%s", coverage_phrase(coverage, &screen->balance).text);
    if (screen->turnover.unsigned_count > 0)
        view_text(view, STYLE_BAD, "%s", unsigned_phrase(screen->turnover.unsigned_count).text);
    view_action(view, PRESS_ENTER, _("entries"), open_entries);
    view_action(view, 'c', _("save as CSV"), save_csv);
    view_action(view, 'l', _("save for hledger"), save_journal);
    view_action(view, 'p', _("save to print"), save_page);
}

void statement_open(struct period period)
{
    static const struct screen_type type = {.describe = describe_statement, .free = statement_free};
    static const struct job_type drawing = {.work = draw_up, .done = drawn_up};
    struct statement_screen *screen = xcalloc(1, sizeof *screen);
    screen->period = period;
    screen_open(&type, screen);
    job_run(&drawing, _("Checking that the history is complete…"));
}
