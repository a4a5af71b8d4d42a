#include "tui/screens/home/screens.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"
#include "tui/screens/home/start.h"
#include "wallet/home/alarm.h"
#include "wallet/text/phrase.h"

struct alarm_screen {
    struct alarm alarm;
    size_t accepted;
    struct error error;
};

static void alarm_screen_free(void *state)
{
    struct alarm_screen *screen = state;
    alarm_clear(&screen->alarm);
    free(screen);
}

static void refresh(void *state)
{
    struct alarm_screen *screen = state;
    if (alarm_read(session_wallet(), &screen->alarm, &screen->error))
        screen->error.code = ERROR_NONE;
}

static bool write_evidence(void *state, const char *path, struct error *error)
{
    (void)state;
    SCOPED(buf) file = {0};
    if (!alarm_export(session_wallet(), &file, error) ||
        !file_create(path, file.data, file.length, error))
        return false;
    screen_notice(STYLE_GOOD, _("Saved as %s."), path);
    return true;
}

static void ask_for_file(void *state)
{
    (void)state;
    dialog_ask_file(&(struct dialog_question){
        .title = _("Save the evidence"),
        .text = _("Give the file to the stewards and to other members. Any Krog can check it."),
        .value = "fork.json",
        .verb = _("save"),
        .accept = write_evidence,
    });
}

static bool publish(void *state, struct job *job, struct error *error)
{
    struct alarm_screen *screen = state;
    struct wallet *wallet = job_wallet(job, error);
    return wallet && alarm_publish(wallet, job_patience(job), &screen->accepted, error);
}

static void published(void *state, const struct error *error)
{
    const struct alarm_screen *screen = state;
    if (error)
        dialog_error(error);
    else
        screen_notice(
            STYLE_GOOD,
            ngettext("Published on %zu relay.", "Published on %zu relays.", screen->accepted),
            screen->accepted);
}

static void start_publishing(void *state)
{
    (void)state;
    static const struct job_type type = {.work = publish, .done = published};
    job_run(&type, _("Publishing the evidence…"));
}

static void ask_to_publish(void *state)
{
    (void)state;
    dialog_confirm(_("Publish the evidence?"),
                   _("Both blocks go to the circle's relays, so that every member's wallet raises "
                     "the alarm. It doesn't say that it came from you."),
                   _("publish"), start_publishing);
}

static void dismiss(void *state)
{
    (void)state;
    struct error error;
    if (alarm_dismiss(session_wallet(), &error))
        start_over();
    else
        dialog_error(&error);
}

static void ask_to_dismiss(void *state)
{
    (void)state;
    dialog_confirm(_("Dismiss the alarm?"),
                   _("Krog will follow the ledger that it saw first, and let you pay again. Others "
                     "may follow the other one, and never see what you pay them. Ask the stewards "
                     "before you do this."),
                   _("dismiss"), dismiss);
}

static void describe(void *state, struct view *view)
{
    const struct alarm_screen *screen = state;
    const struct alarm *alarm = &screen->alarm;
    view_title(view, alarm->state == ALARM_NONE ? _("No fork is on record") : _("The fork"));
    view_error(view, &screen->error);
    if (alarm->state == ALARM_NONE)
        return;
    view_phrases(view, STYLE_PLAIN, phrase_fork(&alarm->fork.blocks));
    view_gap(view);
    view_pair(view, _("Found"), STYLE_PLAIN, "%s %s", phrase_date(alarm->fork.found_at).text,
              phrase_time(alarm->fork.found_at).text);
    view_pair(view, _("Published"), STYLE_PLAIN, alarm->fork.published ? _("yes") : _("not yet"));
    view_action(view, 's', _("save the evidence"), ask_for_file);
    if (session_net())
        view_action(view, 'p', _("publish"), ask_to_publish);
    if (alarm->state == ALARM_RAISED)
        view_action(view, 'd', _("dismiss"), ask_to_dismiss);
}

void alarm_open(void)
{
    static const struct screen_type type = {describe, refresh, alarm_screen_free};
    screen_open(&type, xcalloc(1, sizeof(struct alarm_screen)));
}
