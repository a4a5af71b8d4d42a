#include "tui/screens/home/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "wallet/home/wallet.h"
#include "wallet/text/phrase_audit.h"

struct audit_screen {
    bool full;
    bool has_verdict;
    struct audit audit;
    struct error error;
};

static void report(void *job, const struct audit_progress *progress)
{
    job_report(job, (size_t)progress->height, (size_t)progress->tip, "%s",
               phrase_audit_progress(progress).text);
}

static bool work(void *state, struct job *job, struct error *error)
{
    struct audit_screen *screen = state;
    struct wallet *wallet = job_wallet(job, error);
    struct reader *reader = wallet ? wallet_reader(wallet, error) : NULL;
    return reader &&
           audit_run(reader, &(struct audit_setup){wallet->folder, screen->full, report, job},
                     job_patience(job), &screen->audit, error);
}

static void done(void *state, const struct error *error)
{
    struct audit_screen *screen = state;
    screen->has_verdict = !error;
    job_keep_error(&screen->error, error);
}

static void start(struct audit_screen *screen, bool full)
{
    static const struct job_type type = {.work = work, .done = done, .endless = true};
    screen->full = full;
    job_run(&type, _("Auditing the ledger"));
}

static void resume(void *state)
{
    start(state, false);
}

static void start_afresh(void *state)
{
    start(state, true);
}

static void describe_verdict(struct view *view, const struct audit *audit)
{
    static const enum style styles[] = {[AUDIT_INCOMPLETE] = STYLE_WARNING,
                                        [AUDIT_BROKEN] = STYLE_BAD,
                                        [AUDIT_FORK] = STYLE_BAD,
                                        [AUDIT_OK] = STYLE_GOOD};
    struct phrases lines = phrase_audit(audit);
    for (size_t i = 0; i < lines.count; i++)
        view_text(view, i == 0 ? styles[audit->status] : STYLE_PLAIN, "%s", lines.lines[i].text);
    view_gap(view);
    for (size_t i = 0; audit->blocks > 0 && i < audit->relay_count; i++) {
        const struct audit_relay *relay = &audit->relays[i];
        row_add(view_text(view, STYLE_PLAIN, "%s  ", relay->url.text),
                relay->held == audit->blocks ? STYLE_QUIET : STYLE_WARNING, "%s",
                phrase_audit_relay(audit, relay).text);
    }
    struct phrases warnings = phrase_audit_warnings(audit);
    for (size_t i = 0; i < warnings.count; i++) {
        view_gap(view);
        view_text(view, STYLE_WARNING, "%s", warnings.lines[i].text);
    }
}

static void describe(void *state, struct view *view)
{
    const struct audit_screen *screen = state;
    view_title(view, _("Audit"));
    if (screen->has_verdict)
        describe_verdict(view, &screen->audit);
    else
        view_text(view, STYLE_PLAIN,
                  _("An audit reads every block of the circle, and checks each signature "
                    "and each balance. You can stop it, and go on later."));
    view_error(view, &screen->error);
    view_action(view, PRESS_ENTER, _("audit"), resume);
    view_action(view, 'f', _("start again from block 1"), start_afresh);
}

void audit_open(void)
{
    static const struct screen_type type = {.describe = describe, .free = free};
    screen_open(&type, xcalloc(1, sizeof(struct audit_screen)));
}
