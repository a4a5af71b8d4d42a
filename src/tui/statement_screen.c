#include "tui/statement_screen.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/dialog.h"
#include "tui/history_screen.h"
#include "tui/job.h"
#include "tui/screen.h"
#include "tui/session.h"
#include "wallet/export.h"

enum {
    LABEL_WIDTH = -22
};

struct statement_screen {
    struct calendar calendar;
    struct period period;
    struct balance balance;
    struct coverage coverage;
    struct turnover turnover;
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
    struct statement_screen *screen = state;
    free(screen->path);
    screen->path = dialog_path(answer);
    return *screen->path || failf(error, ERROR_USAGE, _("Give the file a name."));
}

static void ask_path(struct statement_screen *screen, enum export_format format)
{
    struct period period = screen->period;
    struct day last = period.has_last ? period.last : calendar_day(&screen->calendar, clock_now());
    AUTO_FREE char *name =
        xasprintf("~/krog-%s-to-%s.%s", period.has_first ? day_text(period.first).text : "start",
                  day_text(last).text, format == EXPORT_CSV ? "csv" : "journal");
    screen->format = format;
    dialog_ask(&(struct question){.title = _("Save the statement"),
                                  .label = _("File"),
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
}

static void statement_open(struct period period)
{
    static const struct screen_type type = {.describe = describe_statement, .free = statement_free};
    static const struct job_type drawing = {.work = draw_up, .done = drawn_up};
    struct statement_screen *screen = xcalloc(1, sizeof *screen);
    screen->period = period;
    screen_open(&type, screen);
    job_run(&drawing, _("Checking that the history is complete…"));
}

static const struct preset {
    const char *label;
    enum period_unit unit;
    int back;
} presets[] = {
    {N_("Today"), PERIOD_DAY, 0},
    {N_("Yesterday"), PERIOD_DAY, 1},
    {N_("This month"), PERIOD_MONTH, 0},
    {N_("Last month"), PERIOD_MONTH, 1},
    {N_("This quarter"), PERIOD_QUARTER, 0},
    {N_("Last quarter"), PERIOD_QUARTER, 1},
    {N_("This year"), PERIOD_YEAR, 0},
    {N_("Last year"), PERIOD_YEAR, 1},
};

struct period_picker {
    struct day today;
    struct field typed;
    struct list list;
    struct error error;
};

static void picker_free(void *state)
{
    struct period_picker *picker = state;
    field_clear(&picker->typed);
    free(picker);
}

/* The row after the presets stands for all time. */
static struct period period_at(const struct period_picker *picker, size_t index)
{
    return index < ARRAY_LEN(presets)
               ? period_around(picker->today, presets[index].unit, presets[index].back)
               : (struct period){0};
}

static void describe_preset(void *state, size_t index, struct row *row)
{
    row_column(row, LABEL_WIDTH, STYLE_PLAIN, "%s",
               index < ARRAY_LEN(presets) ? _(presets[index].label) : _("Everything"));
    row_add(row, STYLE_QUIET, "%s", period_phrase(period_at(state, index)).text);
}

static void choose_preset(void *state, size_t index)
{
    statement_open(period_at(state, index));
}

static void take_typed(void *state)
{
    struct period_picker *picker = state;
    struct period period;
    picker->error.code = ERROR_NONE;
    if (period_parse(&period, field_text(&picker->typed), &picker->error))
        statement_open(period);
}

static void describe_picker(void *state, struct view *view)
{
    struct period_picker *picker = state;
    view_title(view, _("A statement for which days?"));
    view_field(view, _("Period"), &picker->typed);
    view_error(view, &picker->error);
    view_gap(view);
    if (field_is_empty(&picker->typed))
        view_list(view, &picker->list, ARRAY_LEN(presets) + 1);
    else
        view_action(view, PRESS_ENTER, _("show"), take_typed);
    const struct office *office = wallet_office(session_wallet());
    row_add(view_status(view), STYLE_QUIET, _("The circle's days start at %d:00 in %s."),
            office->morning, office->tz);
}

void statements_open(void)
{
    static const struct screen_type type = {.describe = describe_picker, .free = picker_free};
    SCOPED(calendar) calendar = {0};
    struct error error;
    if (!calendar_load(&calendar, session_wallet(), &error)) {
        dialog_error(&error);
        return;
    }
    struct period_picker *picker = xcalloc(1, sizeof *picker);
    picker->today = calendar_day(&calendar, clock_now());
    picker->typed.hint = _("pick one, or type 2026-Q4 or 2026-12-01..2026-12-24");
    picker->list =
        (struct list){.describe = describe_preset, .choose = choose_preset, .verb = _("show")};
    screen_open(&type, picker);
}
