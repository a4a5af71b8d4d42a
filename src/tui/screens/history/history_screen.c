#include "tui/screens/history/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "tui/app/backfill.h"
#include "tui/app/job.h"
#include "tui/app/live.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/ledger_row.h"
#include "wallet/history/search_index.h"

enum {
    FIRST_ROWS = 200 /* shown at once, while a job lists the rest */
};

/* All that a list of matches depends on. */
struct search {
    char typed[MEMO_SIZE];
    enum entry_filter filter;
    int64_t newest;
    size_t changes;
};

struct history_screen {
    struct field typed;
    bool has_field;
    bool is_for_one_search; /* so Esc goes back to the screen that asked for it */
    enum entry_filter filter;
    struct numbers shown;
    bool is_listed; /* `shown` has all the matches of some search */
    bool is_behind; /* but not yet of what is typed now */
    struct list list;
    size_t width;
    struct phrase gaps;
    int64_t final_height;
    size_t unsigned_count;

    /* The job's while it runs. */
    bool is_searching;
    struct search search;
    struct numbers found;
    struct search_index index;
    bool is_index_old;
};

static void history_free(void *state)
{
    struct history_screen *screen = state;
    field_clear(&screen->typed);
    numbers_clear(&screen->shown);
    numbers_clear(&screen->found);
    search_index_clear(&screen->index);
    free(screen);
}

static bool search(void *state, struct job *job, struct error *error)
{
    struct history_screen *screen = state;
    struct wallet *wallet = job_wallet(job, error);
    if (!wallet)
        return false;
    if (screen->is_index_old)
        search_index_load(&screen->index, wallet, SIZE_MAX);
    search_index_find(&screen->index, wallet, screen->search.typed, screen->search.filter,
                      &screen->found);
    return db_check(wallet->db, error);
}

/* New entries come in at the top, and a selection below that stays with its entry. */
static void show_found(struct history_screen *screen)
{
    struct list *list = &screen->list;
    size_t index = 0;
    if (list->selected > 0 && list->selected < screen->shown.count)
        while (index + 1 < screen->found.count &&
               screen->found.items[index] > screen->shown.items[list->selected])
            index++;
    list->top = index - min_size(index, list->selected - min_size(list->top, list->selected));
    list->selected = index;
    numbers_clear(&screen->shown);
    screen->shown = screen->found;
    screen->found = (struct numbers){0};
    screen->is_listed = true;
    screen->unsigned_count = screen->index.unsigned_count;
}

static void start_search(void *state);

static void searched(void *state, const struct error *error)
{
    struct history_screen *screen = state;
    struct search searched_for = screen->search;
    screen->is_searching = false;
    show_found(screen);
    if (error)
        screen_notice(STYLE_BAD, "%s", error->message);
    start_search(screen);
    screen->is_behind &= !text_equal(searched_for.typed, field_text(&screen->typed));
}

/* One at a time: when it ends, it starts again if anything has changed. */
static void start_search(void *state)
{
    static const struct job_type type = {.work = search, .done = searched};
    struct history_screen *screen = state;
    if (screen->is_searching)
        return;
    struct search wanted = {.filter = screen->filter,
                            .newest = wallet_newest_entry(session_wallet()),
                            .changes = backfill_state().changes};
    text_copy(wanted.typed, sizeof wanted.typed, field_text(&screen->typed));
    const struct search *last = &screen->search;
    screen->is_index_old =
        !screen->is_listed || wanted.newest != last->newest || wanted.changes != last->changes;
    if (!screen->is_index_old && text_equal(wanted.typed, last->typed) &&
        wanted.filter == last->filter)
        return;
    screen->search = wanted;
    screen->is_searching = true;
    job_start_on(&type, screen);
}

static void search_anew(void *state)
{
    struct history_screen *screen = state;
    screen->list.selected = 0;
    start_search(screen);
    screen->is_behind = screen->is_searching;
}

static void refresh(void *state)
{
    struct history_screen *screen = state;
    struct balance balance = live_state().balance;
    SCOPED(coverage) coverage = {0};
    history_cover(session_wallet(), &balance, ALL_TIME, &coverage);
    screen->gaps = coverage_phrase(&coverage, &balance);
    screen->final_height = history_final_height(session_wallet());
    start_search(screen);
}

static void describe_row(void *state, size_t index, struct row *row)
{
    const struct history_screen *screen = state;
    struct posting posting;
    if (!history_posting(session_wallet(), screen->shown.items[index], &posting))
        return;
    if (posting.height > screen->final_height)
        text_copy(posting.memo, sizeof posting.memo, _("not final yet"));
    ledger_row_of_posting(row, &posting, screen->width);
}

static void choose_row(void *state, size_t index)
{
    const struct history_screen *screen = state;
    if (!screen->is_behind)
        entry_open(screen->shown.items[index]);
}

static void open_field(void *state)
{
    struct history_screen *screen = state;
    screen->has_field = true;
}

static void close_field(void *state)
{
    struct history_screen *screen = state;
    screen->has_field = false;
    field_clear(&screen->typed);
    search_anew(screen);
}

static void next_filter(void *state)
{
    struct history_screen *screen = state;
    screen->filter = (screen->filter + 1) % ENTRY_FILTER_COUNT;
    search_anew(screen);
}

static void open_statements(void *state)
{
    (void)state;
    periods_open();
}

static void describe_status(struct view *view, const struct history_screen *screen)
{
    size_t count = screen->shown.count;
    struct row *status = view_status(view);
    if (backfill_state().is_fetching)
        backfill_describe(status);
    else if (screen->is_listed)
        row_add(status, STYLE_QUIET, ngettext("%zu entry", "%zu entries", count), count);
    live_describe(status);
    if (*screen->gaps.text && !backfill_state().is_fetching)
        view_text(view, STYLE_WARNING, "%s", screen->gaps.text);
    if (screen->unsigned_count > 0)
        view_text(view, STYLE_BAD, "%s", unsigned_phrase(screen->unsigned_count).text);
    if (count == 0 && screen->is_listed)
        view_text(view, STYLE_QUIET,
                  screen->has_field || screen->filter != ENTRIES_ALL ? _("No entry matches.")
                                                                     : _("No entries yet."));
}

static void describe(void *state, struct view *view)
{
    struct history_screen *screen = state;
    struct view *beside = screen->shown.count > 0 ? view_beside(view) : NULL;
    if (beside)
        entry_describe(beside,
                       screen->shown.items[list_selection(&screen->list, screen->shown.count)]);
    screen->width = view_width(view);
    view_title(view, _("History: %s"), entry_filter_phrase(screen->filter));
    if (screen->has_field)
        view_field(view, _("Search"), &screen->typed);
    describe_status(view, screen);
    view_list(view, &screen->list, screen->shown.count);
    if (!screen->has_field)
        view_action(view, '/', _("search"), open_field);
    view_action(view, screen->has_field ? PRESS_CONTROL('o') : 'f', _("filter"), next_filter);
    view_action(view, screen->has_field ? PRESS_CONTROL('s') : 's', _("statements"),
                open_statements);
    if (screen->has_field && !screen->is_for_one_search)
        view_action(view, PRESS_ESCAPE, _("end the search"), close_field);
}

void history_open_on(const char *search)
{
    static const struct screen_type type = {describe, refresh, history_free};
    struct history_screen *screen = xcalloc(1, sizeof *screen);
    screen->typed = (struct field){.limit = MEMO_SIZE - 1,
                                   .hint = _("a name, a memo, 3.50, 2026-12 or #entry"),
                                   .changed = search_anew};
    screen->list = (struct list){.describe = describe_row, .choose = choose_row, .verb = _("open")};
    screen->has_field = screen->is_for_one_search = *search;
    field_set(&screen->typed, search);
    search_index_load(&screen->index, session_wallet(), FIRST_ROWS);
    search_index_find(&screen->index, session_wallet(), search, ENTRIES_ALL, &screen->shown);
    screen_open(&type, screen);
}

void history_open(void)
{
    history_open_on("");
}
