#include "tui/screens/heart/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/screens/heart/watch.h"
#include "wallet/heart/applicants.h"
#include "wallet/heart/invitations.h"

struct applicants_screen {
    struct applicants applicants;
    struct applicants fetched; /* the job's */
    bool is_asking;
    int64_t asked_height; /* of the Heart's last block, when they were last asked for */
    struct heart_invitation *invitations;
    size_t invitation_count;
    struct list list;
    struct error error;
};

static void applicants_screen_free(void *state)
{
    struct applicants_screen *screen = state;
    applicants_clear(&screen->applicants);
    applicants_clear(&screen->fetched);
    free(screen->invitations);
    free(screen);
}

static bool fetch(void *state, struct job *job, struct error *error)
{
    struct applicants_screen *screen = state;
    struct wallet *wallet = job_wallet(job, error);
    if (!wallet)
        return false;
    SCOPED(heart) heart = heart_recall(wallet);
    return applicants_fetch(&screen->fetched, wallet, &heart, "", job_patience(job), error);
}

static void fetched(void *state, const struct error *error)
{
    struct applicants_screen *screen = state;
    job_keep_error(&screen->error, error);
    applicants_clear(&screen->applicants);
    screen->applicants = screen->fetched;
    screen->fetched = (struct applicants){0};
    screen->is_asking = false;
    screen_wake();
}

static void ask(void *state)
{
    static const struct job_type type = {.work = fetch, .done = fetched};
    struct applicants_screen *screen = state;
    if (!screen->is_asking)
        job_start_on(&type, screen);
    screen->is_asking = true;
}

static void refresh(void *state)
{
    struct applicants_screen *screen = state;
    watch_refresh();
    SCOPED(heart) heart = heart_recall(session_wallet());
    free(screen->invitations);
    screen->invitations = invitations_open(&heart, &screen->invitation_count);
    if (!screen->is_asking && screen->asked_height != heart.state.tip.height) {
        screen->asked_height = heart.state.tip.height;
        ask(screen);
    }
}

static void describe_row(void *state, size_t index, struct row *row)
{
    const struct applicants_screen *screen = state;
    const struct event_list *joins = &screen->applicants.joins;
    struct act join;
    if (index >= joins->count) {
        row_add(row, STYLE_QUIET, _("Invited: %s"),
                invitation_line(session_wallet(), &screen->invitations[index - joins->count]).text);
    } else if (act_from_event(&join, joins->items[index])) {
        row_add(row, STYLE_STRONG, "%s  ", act_waiting_code(&join.circle, &join.author).text);
        row_add(row, STYLE_PLAIN, "%s", applicant_line(session_wallet(), &join).text);
    }
}

static void withdraw(void *invitation)
{
    struct hex_text invite = key_hex(&((struct heart_invitation *)invitation)->invite);
    act_open(ACT_WITHDRAW, (const char *[]){invite.text}, 1);
}

static void describe_invitation(void *state, struct view *view)
{
    const struct heart_invitation *invitation = state;
    view_title(view, _("The invitation"));
    view_text(view, STYLE_PLAIN, "%s", invitation_line(session_wallet(), invitation).text);
    AUTO_FREE char *link = invitation_link(session_wallet(), &invitation->invite);
    if (link)
        view_link(view, link);
    view_action(view, 'w', _("withdraw"), withdraw);
}

static void choose_row(void *state, size_t index)
{
    static const struct screen_type type = {.describe = describe_invitation, .free = free};
    const struct applicants_screen *screen = state;
    const struct event_list *joins = &screen->applicants.joins;
    struct act join;
    if (index >= joins->count) {
        struct heart_invitation *copy = xmalloc(sizeof *copy);
        *copy = screen->invitations[index - joins->count];
        screen_open_step(&type, copy);
    } else if (act_from_event(&join, joins->items[index])) {
        struct hex_text lost = key_hex(&join.member);
        struct hex_text key = key_hex(&join.author);
        if (join.replaces)
            act_open(ACT_REKEY, (const char *[]){lost.text, key.text}, 2);
        else
            act_open(ACT_ADMIT, (const char *[]){key.text}, 1);
    }
}

static void admit_by_code(void *state)
{
    (void)state;
    act_open(ACT_ADMIT, NULL, 0);
}

static void invite(void *state)
{
    (void)state;
    act_open(ACT_INVITE, NULL, 0);
}

static void describe(void *state, struct view *view)
{
    struct applicants_screen *screen = state;
    view_title(view, _("Applicants and invitations"));
    if (screen->is_asking) {
        view_hold_script(view);
        view_text(view, STYLE_QUIET, _("Asking the node…"));
    } else if (!screen->applicants.is_complete) {
        view_text(view, STYLE_WARNING,
                  _("There may be more. Any of them can be admitted by their code."));
    } else if (screen->applicants.joins.count == 0) {
        view_text(view, STYLE_QUIET, _("Nobody is waiting."));
    }
    view_error(view, &screen->error);
    view_list(view, &screen->list, screen->applicants.joins.count + screen->invitation_count);
    view_action(view, 'c', _("admit by code"), admit_by_code);
    view_action(view, 'i', _("invite"), invite);
    view_action(view, 'r', _("ask again"), ask);
}

void applicants_open(void)
{
    static const struct screen_type type = {describe, refresh, applicants_screen_free};
    struct applicants_screen *screen = xcalloc(1, sizeof *screen);
    screen->list = (struct list){describe_row, choose_row, .verb = _("open")};
    screen->asked_height = -1;
    screen_open(&type, screen);
}
