#include "tui/screens/heart/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/screens/heart/watch.h"
#include "wallet/heart/labels.h"
#include "wallet/heart/phrases.h"

static void open_on(enum act_type type, const struct project_view *project)
{
    struct hex_text id = digest_hex(&project->id);
    act_open(type, (const char *[]){id.text}, 1);
}

static void pay(void *project)
{
    open_on(ACT_PROJECT_PAY, project);
}

static void close_own(void *project)
{
    open_on(ACT_PROJECT_CLOSE, project);
}

static void propose_end(void *project)
{
    open_on(ACT_PROJECT_END, project);
}

static void describe_project(void *state, struct view *view)
{
    const struct project_view *project = state;
    struct wallet *wallet = session_wallet();
    view_title(view, "%s", project_label(wallet, &project->id).text);
    view_text(view, STYLE_PLAIN, "%s", project_line(wallet, project).text);
    view_pair(view, _("Id"), STYLE_PLAIN, "%s", digest_hex(&project->id).text);
    if (!project->is_open || !session_net())
        return;
    if (key_equal(&project->lead, &wallet->key)) {
        view_action(view, 'p', _("pay"), pay);
        view_action(view, 'c', _("close the project"), close_own);
    } else if (stewards_have(&wallet_office(wallet)->stewards, &wallet->key)) {
        view_action(view, 'e', _("propose its end"), propose_end);
    }
}

struct projects_screen {
    struct project_view *projects;
    size_t count;
    struct list list;
    int64_t asked_height; /* the Heart's, when the reserve was last asked for */
    bool is_asking;
    struct balance proven; /* the job's */
    struct balance reserve;
};

static void projects_free(void *state)
{
    struct projects_screen *screen = state;
    free(screen->projects);
    free(screen);
}

static bool prove_reserve(void *state, struct job *job, struct error *error)
{
    struct projects_screen *screen = state;
    struct wallet *wallet = job_wallet(job, error);
    struct reader *reader = wallet ? wallet_reader(wallet, error) : NULL;
    if (reader)
        screen->proven = balance_prove_account(reader, ACCOUNT_RESERVE, job_patience(job));
    return reader != NULL;
}

static void reserve_proven(void *state, const struct error *error)
{
    struct projects_screen *screen = state;
    screen->is_asking = false;
    screen->reserve = error ? (struct balance){.why = *error} : screen->proven;
    screen_wake();
}

static void refresh(void *state)
{
    static const struct job_type proving = {.work = prove_reserve, .done = reserve_proven};
    struct projects_screen *screen = state;
    watch_refresh();
    SCOPED(heart) heart = heart_recall(session_wallet());
    free(screen->projects);
    screen->projects = project_views(&heart, &screen->count);
    if (session_net() && !screen->is_asking && screen->asked_height != heart.height) {
        screen->is_asking = true;
        screen->asked_height = heart.height;
        job_start_on(&proving, screen);
    }
}

static void describe_row(void *state, size_t index, struct row *row)
{
    const struct project_view *project = &((struct projects_screen *)state)->projects[index];
    row_add(row, project->is_open ? STYLE_PLAIN : STYLE_QUIET, "%s",
            project_line(session_wallet(), project).text);
}

static void choose_row(void *state, size_t index)
{
    static const struct screen_type type = {.describe = describe_project, .free = free};
    struct project_view *copy = xmalloc(sizeof *copy);
    *copy = ((struct projects_screen *)state)->projects[index];
    screen_open_step(&type, copy);
}

static void propose(void *state)
{
    (void)state;
    act_open(ACT_PROJECT, NULL, 0);
}

static void describe(void *state, struct view *view)
{
    struct projects_screen *screen = state;
    view_title(view, _("Projects"));
    watch_describe_trouble(view);
    if (balance_is_present(&screen->reserve))
        view_text(view, STYLE_STRONG, _("The reserve holds %s."),
                  form_money(session_wallet(), screen->reserve.line.balance).text);
    else if (screen->is_asking)
        view_hold_script(view);
    else
        view_error(view, &screen->reserve.why);
    if (screen->count == 0)
        view_text(view, STYLE_QUIET, _("None yet. Any member can propose one."));
    view_list(view, &screen->list, screen->count);
    if (session_net())
        view_action(view, 'p', _("propose"), propose);
}

void projects_open(void)
{
    static const struct screen_type type = {describe, refresh, projects_free};
    struct projects_screen *screen = xcalloc(1, sizeof *screen);
    screen->list = (struct list){describe_row, choose_row, .verb = _("open")};
    screen->asked_height = -1;
    screen_open(&type, screen);
}
