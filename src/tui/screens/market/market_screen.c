#include "tui/screens/market/screens.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"
#include "wallet/market/browse.h"
#include "wallet/market/printout.h"

enum {
    SEARCH_LIMIT = 200
};

static const struct shelf {
    const char *name;
    enum advert_sort sort;
    bool is_mine;
} shelves[] = {
    {N_("Offers and wants"), OFFERS_AND_WANTS, false},
    {N_("Offers"), OFFERS_ONLY, false},
    {N_("Wants"), WANTS_ONLY, false},
    {N_("Your listings"), OFFERS_AND_WANTS, true},
};

struct market_screen {
    size_t shelf;
    struct field typed;
    struct catalogue catalogue;
    bool is_stale; /* loading thousands takes too long to do at every wake */
    struct list list;
    size_t width;
    bool is_reading;
    bool reads_partners; /* all that the job reads */
    struct error trouble;
};

static void market_free(void *state)
{
    struct market_screen *screen = state;
    field_clear(&screen->typed);
    catalogue_clear(&screen->catalogue);
    free(screen);
}

static void search(void *state)
{
    struct market_screen *screen = state;
    catalogue_search(&screen->catalogue, field_text(&screen->typed));
    screen->list.selected = 0;
}

/* The selection stays with its listing while others come. */
static void refresh(void *state)
{
    struct market_screen *screen = state;
    struct catalogue *catalogue = &screen->catalogue;
    if (!screen->is_stale)
        return;
    screen->is_stale = false;
    size_t at = screen->list.selected;
    int64_t selected = at > 0 && at < catalogue->count ? catalogue->found[at] : 0;
    const struct shelf *shelf = &shelves[screen->shelf];
    struct wallet *wallet = session_wallet();
    catalogue_load(catalogue, wallet,
                   &(struct advert_choice){shelf->sort, !shelf->is_mine,
                                           shelf->is_mine ? &wallet->key : NULL});
    search(screen);
    for (size_t i = 0; i < catalogue->count; i++)
        if (catalogue->found[i] == selected)
            screen->list.selected = i;
}

static bool read_listings(void *state, struct job *job, struct error *error)
{
    const struct market_screen *screen = state;
    struct wallet *wallet = job_wallet(job, error);
    return wallet &&
           (screen->reads_partners ? market_read_partners(wallet, job_patience(job), error)
                                   : market_read(wallet, false, job_patience(job), NULL, error));
}

static void start_reading(struct market_screen *screen);

/* The home's own circle is shown before its partners are asked. */
static void was_read(void *state, const struct error *error)
{
    struct market_screen *screen = state;
    job_keep_error(&screen->trouble, error);
    screen->is_reading = false;
    screen->is_stale = true;
    refresh(screen);
    if (!error && !screen->reads_partners) {
        screen->reads_partners = true;
        start_reading(screen);
    }
}

static void start_reading(struct market_screen *screen)
{
    static const struct job_type type = {.work = read_listings, .done = was_read};
    screen->is_reading = true;
    job_start_on(&type, screen);
}

static void next_shelf(void *state)
{
    struct market_screen *screen = state;
    screen->shelf = (screen->shelf + 1) % ARRAY_LEN(shelves);
    screen->is_stale = true;
    refresh(screen);
}

static void post_offer(void *state)
{
    ((struct market_screen *)state)->is_stale = true;
    listing_form_open(CHANGE_OFFER, NULL);
}

static void post_want(void *state)
{
    ((struct market_screen *)state)->is_stale = true;
    listing_form_open(CHANGE_WANT, NULL);
}

static bool save_printout(void *state, const char *path, struct error *error)
{
    const struct market_screen *screen = state;
    SCOPED(buf) file = {0};
    (text_equal(strrchr(path, '.'), ".csv") ? printout_csv : printout_html)(&file, session_wallet(),
                                                                            &screen->catalogue);
    if (!file_create(path, file.data, file.length, error))
        return false;
    screen_notice(STYLE_GOOD, _("Saved as %s."), path);
    return true;
}

static void ask_for_file(void *state)
{
    (void)state;
    dialog_ask_file(&(struct dialog_question){
        .title = _("Print these listings"),
        .text = _("Open the page in a browser to print it. A name that ends in .csv gives a "
                  "spreadsheet."),
        .value = "market.html",
        .verb = _("save"),
        .accept = save_printout});
}

static void describe_row(void *state, size_t index, struct row *row)
{
    const struct market_screen *screen = state;
    struct advert advert;
    if (advert_load(session_wallet(), screen->catalogue.found[index], &advert))
        advert_describe_row(row, &advert, screen->width);
}

static void choose(void *state, size_t index)
{
    struct market_screen *screen = state;
    screen->is_stale = true;
    advert_open(screen->catalogue.found[index]);
}

static void describe(void *state, struct view *view)
{
    struct market_screen *screen = state;
    const struct catalogue *catalogue = &screen->catalogue;
    struct view *beside = view_beside(view);
    screen->width = view_width(view);
    view_title(view, "%s", _(shelves[screen->shelf].name));
    view_field(view, _("Search"), &screen->typed);
    view_gap(view);
    view_list(view, &screen->list, catalogue->count);
    struct advert advert;
    if (catalogue->count == 0 && !screen->is_reading)
        view_text(view, STYLE_QUIET,
                  catalogue->item_count > 0 ? _("No listing has those words.")
                                            : _("Nothing is listed here yet."));
    else if (beside && catalogue->count > 0 &&
             advert_load(session_wallet(),
                         catalogue->found[list_selection(&screen->list, catalogue->count)],
                         &advert))
        advert_describe(beside, &advert);

    if (screen->is_reading) {
        view_hold_script(view);
        row_add(view_status(view), STYLE_QUIET, _("Asking the relays…"));
    } else if (screen->trouble.code) {
        row_add(view_status(view), STYLE_WARNING, "%s", screen->trouble.message);
    } else {
        row_add(view_status(view), STYLE_QUIET,
                ngettext("%zu listing", "%zu listings", catalogue->count), catalogue->count);
    }
    view_action(view, PRESS_CONTROL('g'), _("filter"), next_shelf);
    if (session_net()) {
        view_action(view, PRESS_CONTROL('o'), _("new offer"), post_offer);
        view_action(view, PRESS_CONTROL('r'), _("new want"), post_want);
    }
    view_action(view, PRESS_CONTROL('x'), _("print"), ask_for_file);
}

void market_open(void)
{
    static const struct screen_type type = {describe, refresh, market_free};
    struct market_screen *screen = xcalloc(1, sizeof *screen);
    screen->is_stale = true;
    screen->typed = (struct field){
        .limit = SEARCH_LIMIT, .hint = _("a thing, a category or a name"), .changed = search};
    screen->list = (struct list){.describe = describe_row, .choose = choose, .verb = _("open")};
    screen_open(&type, screen);
    if (session_net())
        start_reading(screen);
}
