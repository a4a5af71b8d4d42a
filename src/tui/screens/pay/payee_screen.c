#include "tui/screens/pay/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/ledger_row.h"
#include "wallet/people/members.h"
#include "wallet/people/people.h"

enum {
    TYPING_PAUSE_MS = 120,
    NAME_WIDTH_MAX = 44
};

struct payee_screen {
    const char *title;
    void (*chosen)(const struct link *to); /* or NULL, to pay them */
    bool is_for_paste;                     /* which opened it, and must be an address */
    struct field typed;
    struct person_list people;
    struct list list;
    size_t width;
    char *sought; /* by the search that runs, or by the last */
    bool is_searching;
    struct error trouble; /* of that search */
    struct error error;
};

static void payee_free(void *state)
{
    struct payee_screen *screen = state;
    field_clear(&screen->typed);
    person_list_clear(&screen->people);
    free(screen->sought);
    free(screen);
}

static bool has_address(const struct payee_screen *screen)
{
    return !members_can_search(field_text(&screen->typed));
}

/* The selection stays with its person while a search adds others. */
static void refresh(void *state)
{
    struct payee_screen *screen = state;
    SCOPED(person_list) before = screen->people;
    size_t selected = screen->list.selected;
    screen->people = (struct person_list){0};
    if (!has_address(screen))
        people_match(session_wallet(), field_text(&screen->typed), &screen->people);
    for (size_t i = 0; selected < before.count && i < screen->people.count; i++)
        if (key_equal(&screen->people.items[i].key, &before.items[selected].key))
            screen->list.selected = i;
}

static bool search(void *state, struct job *job, struct error *error)
{
    const struct payee_screen *screen = state;
    struct patience patience = job_patience(job);
    if (screen->sought[0] && !patience_sleep(patience, TYPING_PAUSE_MS))
        return fail(error, ERROR_CANCELLED);
    struct wallet *wallet = job_wallet(job, error);
    if (!wallet)
        return false;
    struct link own = wallet->link;
    struct link other;
    const struct demo *demo = session_request()->demo;
    return members_search(wallet, &own, screen->sought, patience, error) &&
           (!demo || (link_parse(&other, demo->other_link, true, error) &&
                      members_search(wallet, &other, screen->sought, patience, error)));
}

static void start_search(struct payee_screen *screen);

static void searched(void *state, const struct error *error)
{
    struct payee_screen *screen = state;
    screen->is_searching = false;
    job_keep_error(&screen->trouble, error);
    refresh(screen);
    start_search(screen);
}

/* One at a time: when it ends, it starts again if more has been typed. */
static void start_search(struct payee_screen *screen)
{
    static const struct job_type type = {.work = search, .done = searched};
    const char *typed = field_text(&screen->typed);
    if (screen->is_searching || !session_net() || has_address(screen) ||
        text_equal(typed, screen->sought))
        return;
    free(screen->sought);
    screen->sought = xstrdup(typed);
    screen->is_searching = true;
    job_start_on(&type, screen);
}

static void changed(void *state)
{
    struct payee_screen *screen = state;
    /* Anything else may be a passphrase that came one screen too late. */
    if (screen->is_for_paste && !has_address(screen)) {
        screen_close();
        screen_notice(STYLE_WARNING,
                      _("That isn't a link or a key. Press p to pay someone by name."));
        return;
    }
    screen->is_for_paste = false;
    screen->error.code = ERROR_NONE;
    refresh(screen);
    screen->list.selected = 0;
    start_search(screen);
}

static void go_on(const struct payee_screen *screen, const struct order *order)
{
    if (screen->chosen)
        screen->chosen(&order->to);
    else
        amount_open(order);
}

static void take_address(void *state)
{
    struct payee_screen *screen = state;
    struct order order = {0};
    if (order_address(&order, session_wallet(), field_text(&screen->typed), &screen->error))
        go_on(screen, &order);
}

static void choose(void *state, size_t index)
{
    struct payee_screen *screen = state;
    const struct person *person = &screen->people.items[index];
    struct order order = {0};
    if (person_address(session_wallet(), &person->circle, &person->key, &order.to, &screen->error))
        go_on(screen, &order);
}

static void describe_circle(struct row *row, const struct person *person)
{
    struct wallet *wallet = session_wallet();
    struct link link;
    struct reader *reader = person_address(wallet, &person->circle, &person->key, &link, NULL)
                                ? wallet_reader_for(wallet, &link, NULL)
                                : NULL;
    const struct office *office = reader ? reader_office(reader) : NULL;
    if (office)
        row_add(row, STYLE_QUIET, "%s · %s", office->name, office->currency.code);
    else
        row_add(row, STYLE_QUIET, _("another circle"));
}

static void describe_person(void *state, size_t index, struct row *row)
{
    const struct payee_screen *screen = state;
    const struct person *person = &screen->people.items[index];
    struct account account = account_of_key(&person->key);
    size_t width = min_size(screen->width * 2 / 5, NAME_WIDTH_MAX);
    ledger_add_party(row, &account, person->name, width);
    if (person_caution(person)[0])
        row_add(row, STYLE_WARNING, "%s · ", person_caution(person));
    if (!digest_equal(&person->circle, &session_wallet()->link.pin.id))
        describe_circle(row, person);
    else
        row_add(row, STYLE_QUIET, person->is_contact ? _("contact") : _("your circle"));
}

static void describe_people(struct view *view, struct payee_screen *screen)
{
    view_gap(view);
    view_list(view, &screen->list, screen->people.count);
    if (screen->is_searching)
        row_add(view_status(view), STYLE_QUIET, _("Searching the circle…"));
    else if (screen->trouble.code != ERROR_NONE)
        row_add(view_status(view), STYLE_WARNING, _("The relays couldn't be searched."));
    else if (screen->people.count == 0 && !field_is_empty(&screen->typed))
        view_text(view, STYLE_PLAIN,
                  _("Nobody by that name is known. Try a whole word of it, or ask them for their "
                    "link and paste that."));
}

static void describe(void *state, struct view *view)
{
    struct payee_screen *screen = state;
    screen->width = view_width(view);
    view_title(view, "%s", screen->title);
    view_field(view, screen->chosen ? _("Who") : _("To"), &screen->typed);
    view_error(view, &screen->error);
    if (has_address(screen))
        view_onward(view, _("go on"), take_address);
    else
        describe_people(view, screen);
}

static struct payee_screen *open_screen(const char *title)
{
    static const struct screen_type type = {describe, refresh, payee_free};
    struct payee_screen *screen = xcalloc(1, sizeof *screen);
    screen->typed = (struct field){.keeps_lines = true,
                                   .hint = _("type a name, or paste a link or a key"),
                                   .changed = changed};
    screen->list =
        (struct list){.describe = describe_person, .choose = choose, .verb = _("choose")};
    screen->title = title;
    screen_open_step(&type, screen);
    return screen;
}

void payee_choose(const char *title, void (*chosen)(const struct link *to))
{
    struct payee_screen *screen = open_screen(title);
    screen->chosen = chosen;
    start_search(screen);
}

void payee_open(const char *text)
{
    struct payee_screen *screen = open_screen(_("Whom do you want to pay?"));
    if (text) {
        field_set(&screen->typed, text);
        take_address(screen);
    } else {
        start_search(screen);
    }
}

void payee_open_for_paste(void)
{
    open_screen(_("Whom do you want to pay?"))->is_for_paste = true;
}
