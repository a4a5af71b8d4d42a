#include "tui/screens/report/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"
#include "tui/parts/ledger_row.h"
#include "tui/screens/people/screens.h"
#include "wallet/history/export.h"
#include "wallet/report/sheets.h"

enum {
    AMOUNT_WIDTH = 12,
    NAME_WIDTH_MAX = 44
};

struct members_screen {
    struct period period;
    struct census census;
    struct list list;
    size_t name_width;
    char *path;
};

static void members_free(void *state)
{
    struct members_screen *screen = state;
    census_clear(&screen->census);
    free(screen->path);
    free(screen);
}

static bool take(void *state, struct job *job, struct error *error)
{
    struct members_screen *screen = state;
    struct wallet *wallet = job_wallet(job, error);
    struct census census = {0};
    if (!wallet || !census_take(&census, wallet, screen->period, annals_wait_on(job), error))
        return false;
    census_clear(&screen->census);
    screen->census = census;
    screen->list.selected = screen->list.top = 0;
    return true;
}

static void taken(void *state, const struct error *error)
{
    const struct members_screen *screen = state;
    if (!error)
        return;
    if (screen->census.provenance.height == 0)
        screen_close();
    dialog_error(error);
}

static void start_taking(void *state)
{
    (void)state;
    static const struct job_type type = {.work = take, .done = taken, .endless = true};
    job_run(&type, _("Auditing the ledger"));
}

static bool take_day(void *state, const char *answer, struct error *error)
{
    struct members_screen *screen = state;
    return period_between(&screen->period, NULL, answer, calendar_today(session_wallet()), error);
}

static void ask_day(void *state)
{
    (void)state;
    dialog_ask(&(struct dialog_question){.title = _("Members at the end of which day?"),
                                         .text = _("Type 2026-12-31, say, or nothing for now."),
                                         .label = _("Day"),
                                         .verb = _("show"),
                                         .accept = take_day,
                                         .then = start_taking});
}

static bool save(void *state, const char *answer, struct error *error)
{
    struct members_screen *screen = state;
    SCOPED(csv) csv = {0};
    census_to_csv(&csv, &screen->census);
    free(screen->path);
    screen->path = xstrdup(answer);
    return export_save_csv(&csv.text, screen->path, error);
}

static void saved(void *state)
{
    const struct members_screen *screen = state;
    screen_notice(STYLE_GOOD, _("Saved as %s"), screen->path);
}

static void ask_path(void *state)
{
    const struct members_screen *screen = state;
    AUTO_FREE char *name = xasprintf("~/krog-members-%s.csv", day_text(screen->census.day).text);
    dialog_ask_file(&(struct dialog_question){.title = _("Save the list"),
                                              .value = name,
                                              .verb = _("save"),
                                              .accept = save,
                                              .then = saved});
}

static void describe_member(void *state, size_t index, struct row *row)
{
    const struct members_screen *screen = state;
    const struct listed_member *member = &screen->census.members.items[index];
    struct account account = account_of_key(&member->key);
    struct currency currency = session_currency();
    ledger_add_party(row, &account, member->name, screen->name_width);
    row_column(row, AMOUNT_WIDTH, STYLE_STRONG, "%s",
               phrase_amount(member->balance, &currency).text);
    row_add(row, STYLE_QUIET, _("limit %s"), phrase_amount(member->limit, &currency).text);
    if (key_equal(&member->key, &session_wallet()->key))
        row_add(row, STYLE_GOOD, " · %s", _("you"));
}

static void choose_member(void *state, size_t index)
{
    const struct members_screen *screen = state;
    struct wallet *wallet = session_wallet();
    struct link link;
    struct error error;
    if (person_address(wallet, &wallet->link.pin.id, &screen->census.members.items[index].key,
                       &link, &error))
        person_open(&link);
    else
        dialog_error(&error);
}

static void describe(void *state, struct view *view)
{
    struct members_screen *screen = state;
    size_t count = screen->census.members.count;
    struct view *beside = count > 0 ? view_beside(view) : NULL;
    if (beside)
        person_describe(beside, &session_wallet()->link.pin.id,
                        &screen->census.members.items[list_selection(&screen->list, count)].key);
    screen->name_width = min_size(view_width(view) / 2, NAME_WIDTH_MAX);
    view_title(view, "%s", census_phrase(&screen->census).text);
    struct phrases proof = provenance_phrases(&screen->census.provenance);
    for (size_t i = 0; i < proof.count; i++)
        view_text(view, i == 0 ? STYLE_QUIET : STYLE_WARNING, "%s", proof.lines[i].text);
    view_gap(view);
    view_list(view, &screen->list, count);
    view_action(view, 'd', _("another day"), ask_day);
    view_action(view, 'c', _("save as CSV"), ask_path);
}

void members_open(void)
{
    static const struct screen_type type = {.describe = describe, .free = members_free};
    struct members_screen *screen = xcalloc(1, sizeof *screen);
    screen->list =
        (struct list){.describe = describe_member, .choose = choose_member, .verb = _("open")};
    screen_open(&type, screen);
    start_taking(screen);
}
