#include "tui/screens/heart/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/batch_view.h"
#include "tui/parts/dialog.h"
#include "tui/screens/heart/watch.h"
#include "wallet/heart/labels.h"
#include "wallet/heart/phrases.h"
#include "wallet/people/people.h"

enum {
    STATE_WIDTH = -14
};

static void open_on(enum act_type type, const struct heart_proposal *proposal, const char *vote)
{
    struct hex_text id = digest_hex(&proposal->act.id);
    act_open(type, (const char *[]){id.text, vote}, vote ? 2 : 1);
}

static void vote_for(void *proposal)
{
    open_on(ACT_VOTE, proposal, "for");
}

static void vote_against(void *proposal)
{
    open_on(ACT_VOTE, proposal, "against");
}

static void object(void *proposal)
{
    open_on(ACT_OBJECT, proposal, NULL);
}

static bool is_steward(void)
{
    struct wallet *wallet = session_wallet();
    return session_net() && stewards_have(&wallet_office(wallet)->stewards, &wallet->key);
}

static void offer_answers(struct view *view, struct heart_proposal *proposal)
{
    const struct key *me = &session_wallet()->key;
    if (proposal_is_over(proposal) || proposal->started_height > 0 || !session_net())
        return;
    const struct vote *vote = proposal_vote(proposal, me);
    if (is_steward() && !(vote && vote->is_for))
        view_action_on(view, 'y', _("vote for"), vote_for, proposal);
    if (is_steward() && !(vote && !vote->is_for))
        view_action_on(view, 'n', _("vote against"), vote_against, proposal);
    if (proposal->act.type == ACT_REKEY && key_equal(&proposal->act.member, me))
        view_action_on(view, 'o', _("object"), object, proposal);
}

static void refresh_proposal(void *state)
{
    struct heart_proposal *proposal = state;
    watch_refresh();
    SCOPED(heart) heart = heart_recall(session_wallet());
    struct heart_proposal newer;
    if (heart_proposal(&newer, &heart.state, &proposal->act.id))
        *proposal = newer;
}

static void describe_terms(struct view *view, const struct heart_proposal *proposal)
{
    SCOPED(summary) summary = {0};
    summary_of_proposal(&summary, session_wallet(), proposal, clock_now());
    summary_describe(view, &summary);
}

static void describe_proposal(void *state, struct view *view)
{
    describe_terms(view, state);
    watch_describe_trouble(view);
    if (!proposal_is_over(state))
        view_tick(view, MS_PER_SECOND);
    offer_answers(view, state);
}

struct kinds_screen {
    struct list list;
    size_t count;
};

static void describe_kind(void *state, size_t index, struct row *row)
{
    (void)state;
    row_add(row, STYLE_PLAIN, "%s", _(proposal_forms[index].purpose));
}

static void choose_kind(void *state, size_t index)
{
    (void)state;
    act_open(proposal_forms[index].type, NULL, 0);
}

static void describe_kinds(void *state, struct view *view)
{
    struct kinds_screen *screen = state;
    view_title(view, _("What do you propose?"));
    view_list(view, &screen->list, screen->count);
}

static void propose(void *state)
{
    (void)state;
    static const struct screen_type type = {.describe = describe_kinds, .free = free};
    struct kinds_screen *screen = xcalloc(1, sizeof *screen);
    screen->list = (struct list){describe_kind, choose_kind, .verb = _("choose")};
    while (proposal_forms[screen->count].command)
        screen->count++;
    screen_open_step(&type, screen);
}

/* In the order of the list. */
enum stage {
    STAGE_AWAITED,
    STAGE_COMING,
    STAGE_DECIDED,
    STAGE_COUNT
};

struct listed {
    enum stage stage;
    const struct heart_proposal *proposal;
};

struct heart_screen {
    struct heart_proposal *proposals;
    struct listed *rows;
    size_t count;
    struct heart_proposal selected; /* a copy, for the keys that vote */
    struct list list;
};

static void heart_screen_free(void *state)
{
    struct heart_screen *screen = state;
    free(screen->proposals);
    free(screen->rows);
    free(screen);
}

static void refresh(void *state)
{
    struct heart_screen *screen = state;
    struct wallet *wallet = session_wallet();
    watch_refresh();
    SCOPED(heart) heart = heart_recall(wallet);
    free(screen->proposals);
    screen->proposals = heart_proposals(&heart.state, &screen->count);
    screen->rows = xreallocarray(screen->rows, screen->count + 1, sizeof *screen->rows);
    size_t filled = 0;
    int64_t now = clock_now();
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        for (size_t i = screen->count; i-- > 0;) {
            const struct heart_proposal *proposal = &screen->proposals[i];
            enum stage own = proposal_is_over(proposal) ? STAGE_DECIDED : STAGE_COMING;
            if ((proposal_awaits(proposal, &heart, &wallet->key, now) ? STAGE_AWAITED : own) ==
                stage)
                screen->rows[filled++] = (struct listed){stage, proposal};
        }
    }
}

static void describe_row(void *state, size_t index, struct row *row)
{
    static const char *const words[] = {
        [PROPOSAL_OPEN] = N_("Being voted on"), [PROPOSAL_NOTICE] = N_("Coming"),
        [PROPOSAL_DONE] = N_("Carried out"),    [PROPOSAL_FAILED] = N_("Failed"),
        [PROPOSAL_STOPPED] = N_("Stopped"),     [PROPOSAL_EXPIRED] = N_("Lapsed"),
    };
    static const enum style styles[] = {STYLE_WARNING, STYLE_STRONG, STYLE_QUIET};
    const struct listed *listed = &((struct heart_screen *)state)->rows[index];
    row_column(row, STATE_WIDTH, styles[listed->stage], "%s",
               listed->stage == STAGE_AWAITED ? _("Your vote?")
                                              : _(words[listed->proposal->status]));
    row_add(row, STYLE_PLAIN, "%s", act_phrase(session_wallet(), &listed->proposal->act).text);
}

static void choose_row(void *state, size_t index)
{
    static const struct screen_type type = {describe_proposal, refresh_proposal, free};
    struct heart_proposal *copy = xmalloc(sizeof *copy);
    *copy = *((struct heart_screen *)state)->rows[index].proposal;
    screen_open_step(&type, copy);
}

static void show_rules(void *state)
{
    (void)state;
    struct wallet *wallet = session_wallet();
    const struct office *office = wallet_office(wallet);
    SCOPED(buf) text = {0};
    for (size_t i = 0; i < office->stewards.count; i++)
        buf_addf(&text, "%s: %s\n", _("Steward"),
                 member_label(wallet, &office->stewards.keys[i]).text);
    for (enum param param = 0; param < PARAM_COUNT; param++)
        buf_addf(&text, "\n%s", param_line(wallet, &office->params, param).text);
    buf_add_char(&text, '\n');
    SCOPED(heart) heart = heart_recall(wallet);
    size_t count;
    AUTO_FREE struct partnership *partners = heart_partners(&heart.state, &count);
    for (size_t i = 0; i < count; i++) {
        buf_add_char(&text, '\n');
        buf_addf(&text, _("Partner %s, up to %s"),
                 circle_label(wallet, &partners[i].link.pin.id).text,
                 form_money(wallet, partners[i].limit).text);
    }
    dialog_page(STYLE_PLAIN, _("Stewards and rules"), text.data);
}

static void show_projects(void *state)
{
    (void)state;
    projects_open();
}

static void show_applicants(void *state)
{
    (void)state;
    applicants_open();
}

static void describe(void *state, struct view *view)
{
    struct heart_screen *screen = state;
    const struct office *office = wallet_office(session_wallet());
    view_title(view, _("The Heart: %zu of %zu stewards decide"), office->stewards.required,
               office->stewards.count);
    watch_describe_trouble(view);
    if (screen->count == 0)
        view_text(view, STYLE_QUIET, _("Nothing has been proposed yet."));
    view_list(view, &screen->list, screen->count);
    if (screen->count > 0 && !view_is_plain(view)) {
        screen->selected = *screen->rows[list_selection(&screen->list, screen->count)].proposal;
        struct view *beside = view_beside(view);
        if (beside)
            describe_terms(beside, &screen->selected);
        row_add(view_status(view), STYLE_CLOCK, "%s",
                proposal_standing(&screen->selected, office, clock_now()).text);
        if (!proposal_is_over(&screen->selected))
            view_tick(view, MS_PER_SECOND);
        offer_answers(view, &screen->selected);
    }
    if (is_steward()) {
        view_action(view, 'p', _("propose"), propose);
        view_action(view, 'a', _("admit"), show_applicants);
    }
    view_action(view, 'r', _("projects"), show_projects);
    view_action(view, 's', _("stewards"), show_rules);
}

void heart_open(void)
{
    static const struct screen_type type = {describe, refresh, heart_screen_free};
    struct heart_screen *screen = xcalloc(1, sizeof *screen);
    screen->list = (struct list){describe_row, choose_row, .verb = _("open")};
    screen_open(&type, screen);
}
