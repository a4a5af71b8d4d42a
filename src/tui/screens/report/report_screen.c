#include "tui/screens/report/screens.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/screen.h"
#include "tui/parts/dialog.h"
#include "tui/screens/history/screens.h"
#include "wallet/report/lines.h"
#include "wallet/report/page.h"
#include "wallet/report/sheets.h"
#include "wallet/text/phrase_audit.h"

struct report_screen {
    struct period period;
    struct report report;
    bool is_drawn;
    bool saves_page; /* and not the entries */
    char *path;
};

static void report_screen_free(void *state)
{
    struct report_screen *screen = state;
    report_clear(&screen->report);
    free(screen->path);
    free(screen);
}

static void show_progress(void *job, const struct audit_progress *progress)
{
    job_report(job, (size_t)progress->height, (size_t)progress->tip, "%s",
               phrase_audit_progress(progress).text);
}

struct annals_wait annals_wait_on(struct job *job)
{
    return (struct annals_wait){job_patience(job), show_progress, job};
}

static bool draw(void *state, struct job *job, struct error *error)
{
    struct report_screen *screen = state;
    struct wallet *wallet = job_wallet(job, error);
    return wallet &&
           report_draw(&screen->report, wallet, screen->period, annals_wait_on(job), error);
}

static void drawn(void *state, const struct error *error)
{
    struct report_screen *screen = state;
    screen->is_drawn = !error;
    if (!error)
        return;
    screen_close();
    dialog_error(error);
}

static bool save(void *state, struct job *job, struct error *error)
{
    const struct report_screen *screen = state;
    if (screen->saves_page) {
        SCOPED(buf) page = {0};
        report_page(&page, &screen->report);
        return file_create(screen->path, page.data, page.length, error);
    }
    struct wallet *wallet = job_wallet(job, error);
    struct provenance provenance;
    return wallet && entries_save(wallet, screen->report.period, annals_wait_on(job), screen->path,
                                  &provenance, error);
}

static void saved(void *state, const struct error *error)
{
    const struct report_screen *screen = state;
    if (error)
        dialog_error(error);
    else
        screen_notice(STYLE_GOOD, _("Saved as %s"), screen->path);
}

static void start_saving(void *state)
{
    (void)state;
    static const struct job_type type = {.work = save, .done = saved, .endless = true};
    job_run(&type, _("Writing the file…"));
}

static bool take_path(void *state, const char *answer, struct error *error)
{
    (void)error;
    struct report_screen *screen = state;
    free(screen->path);
    screen->path = xstrdup(answer);
    return true;
}

static void ask_path(struct report_screen *screen, bool saves_page)
{
    struct period period = screen->report.period;
    AUTO_FREE char *name = xasprintf("~/krog-report-%s-to-%s.%s", day_text(period.first).text,
                                     day_text(period.last).text, saves_page ? "html" : "csv");
    screen->saves_page = saves_page;
    dialog_ask_file(&(struct dialog_question){
        .title = saves_page ? _("Save the page") : _("Save all entries"),
        .text = saves_page ? _("Open it in a browser to print it.") : NULL,
        .value = name,
        .verb = _("save"),
        .accept = take_path,
        .then = start_saving});
}

static void save_page(void *state)
{
    ask_path(state, true);
}

static void save_entries(void *state)
{
    ask_path(state, false);
}

static void add_line(void *view, enum report_style style, const char *line)
{
    static const enum style styles[] = {[REPORT_BODY] = STYLE_PLAIN,
                                        [REPORT_HEADING] = STYLE_STRONG,
                                        [REPORT_REMARK] = STYLE_QUIET,
                                        [REPORT_WARNING] = STYLE_WARNING};
    if (*line)
        view_text(view, styles[style], "%s", line);
    else
        view_gap(view);
}

static void describe(void *state, struct view *view)
{
    const struct report_screen *screen = state;
    view_title(view, _("Report"));
    size_t width = view_is_plain(view) ? SIZE_MAX : view_width(view); /* a row is read out whole */
    if (screen->is_drawn)
        report_lines(&screen->report, &(struct report_printer){add_line, view, width});
    view_action(view, 'p', _("page to print"), save_page);
    view_action(view, 'c', _("entries as CSV"), save_entries);
}

static void open_period(struct period period)
{
    static const struct screen_type type = {.describe = describe, .free = report_screen_free};
    static const struct job_type drawing = {.work = draw, .done = drawn, .endless = true};
    struct report_screen *screen = xcalloc(1, sizeof *screen);
    screen->period = period;
    screen_open(&type, screen);
    job_run(&drawing, _("Auditing the ledger"));
}

void report_open(void)
{
    period_pick(_("A report for which days?"), open_period);
}
