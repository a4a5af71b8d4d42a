#include "tui/screens/home/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/screens/home/start.h"
#include "tui/screens/keys/screens.h"
#include "wallet/home/circle.h"
#include "wallet/text/phrase.h"

struct welcome {
    struct field pasted;
    struct link link;
    bool is_read;          /* and the circle is on show */
    struct office *office; /* NULL if it is pinned offline */
    char *folder;          /* of the home that gets it */
    struct error error;
};

static void welcome_free(void *state)
{
    struct welcome *welcome = state;
    field_clear(&welcome->pasted);
    if (welcome->office)
        office_free(welcome->office);
    free(welcome->folder);
    free(welcome);
}

static bool preview(void *state, struct job *job, struct error *error)
{
    struct welcome *welcome = state;
    if (welcome->office)
        office_free(welcome->office);
    welcome->office = circle_preview(session_net(), &welcome->link, session_request()->allow_local,
                                     job_patience(job), error);
    return welcome->office != NULL;
}

static void previewed(void *state, const struct error *error)
{
    struct welcome *welcome = state;
    welcome->is_read = !error;
    job_keep_error(&welcome->error, error);
}

static void read_link(void *state)
{
    static const struct job_type type = {.work = preview, .done = previewed};
    struct welcome *welcome = state;
    if (!circle_parse_link(&welcome->link, field_text(&welcome->pasted),
                           session_request()->allow_local, &welcome->error))
        return;
    if (session_net())
        job_run(&type, _("Asking the circle's relays, and checking what they say…"));
    else
        previewed(welcome, NULL);
}

static bool add(void *state, struct job *job, struct error *error)
{
    struct welcome *welcome = state;
    OWNED(wallet) *wallet = session_open_wallet(welcome->folder, error);
    return wallet && circle_add(wallet, &welcome->link, session_request()->allow_local,
                                job_patience(job), error);
}

static void added(void *state, const struct error *error)
{
    struct welcome *welcome = state;
    job_keep_error(&welcome->error, error);
    if (!error && session_switch(welcome->folder, &welcome->error))
        start_over();
}

static void accept_circle(void *state)
{
    static const struct job_type type = {.work = add, .done = added};
    struct welcome *welcome = state;
    const struct wallet *wallet = session_wallet();
    if (!welcome->folder)
        welcome->folder =
            wallet->has_circle ? homes_unused(&welcome->error) : xstrdup(wallet->folder);
    if (welcome->folder)
        job_run(&type, _("Adding the circle…"));
}

static void edit_link(void *state)
{
    struct welcome *welcome = state;
    welcome->is_read = false;
    welcome->error.code = ERROR_NONE;
}

static void restore(void *state)
{
    (void)state;
    restore_open();
}

static void describe_office(struct view *view, const struct office *office)
{
    view_title(view, "%s", office->name);
    view_pair(view, _("Currency"), STYLE_PLAIN, "%s", office->currency.code);
    view_pair(view, _("Signed by"), office->signer_count > 1 ? STYLE_PLAIN : STYLE_WARNING, "%s",
              phrase_witnesses(office).text);
    for (size_t i = 0; i < office->relay_count; i++) {
        struct row *row = view_pair(view, i == 0 ? _("Relays") : "", STYLE_PLAIN, "%s",
                                    office->relays[i].url.text);
        row_add(row, STYLE_QUIET, " · %s", office->relays[i].operator_name);
    }
    view_gap(view);
    view_text(view, STYLE_GOOD, _("Proven: its witnesses' signatures lead back to this link."));
    if (phrase_bootstrap(office)[0])
        view_text(view, STYLE_WARNING, "%s", phrase_bootstrap(office));
}

static void describe_circle(struct view *view, const struct welcome *welcome)
{
    if (welcome->office) {
        describe_office(view, welcome->office);
    } else {
        view_title(view, _("Pin this circle?"));
        view_pair(view, _("Circle"), STYLE_PLAIN, "%s", digest_hex(&welcome->link.pin.id).text);
        view_gap(view);
        view_text(view, STYLE_PLAIN,
                  _("Offline, only the link is kept. What you bring here later is checked "
                    "against it."));
    }
    view_gap(view);
    view_text(view, STYLE_WARNING, "%s", phrase_public());
    if (session_request()->demo)
        view_text(view, STYLE_PLAIN,
                  _("This circle is for practice: its members are made up, its rates are samples, "
                    "and all of it is gone when you quit."));
    view_error(view, &welcome->error);
    view_action(view, PRESS_ENTER, _("accept this circle"), accept_circle);
    view_action(view, PRESS_ESCAPE, _("another link"), edit_link);
}

static void describe(void *state, struct view *view)
{
    struct welcome *welcome = state;
    if (welcome->is_read) {
        describe_circle(view, welcome);
        return;
    }
    view_title(view, session_wallet()->has_circle ? _("Add a circle") : _("Welcome to Krog"));
    view_text(view, STYLE_PLAIN,
              _("A circle is a community whose members give each other credit. Someone in yours "
                "can send you its link, which starts with \"lb:\"."));
    view_gap(view);
    view_text(view, STYLE_STRONG, _("Paste your circle's link, or the whole message"));
    view_field(view, _("Link"), &welcome->pasted);
    view_error(view, &welcome->error);
    view_gap(view);
    if (!session_request()->demo)
        view_text(view, STYLE_QUIET, _("No circle yet? \"krog demo\" starts two for practice."));
    view_onward(view, _("check the circle"), read_link);
    if (!session_wallet()->has_circle)
        view_action(view, PRESS_CONTROL('r'), _("restore a backup"), restore);
}

void welcome_open(const char *link)
{
    static const struct screen_type type = {.describe = describe, .free = welcome_free};
    struct welcome *welcome = xcalloc(1, sizeof *welcome);
    welcome->pasted.keeps_lines = true;
    screen_open(&type, welcome);
    if (link) {
        field_set(&welcome->pasted, link);
        read_link(welcome);
    }
}
