#include "tui/screens/people/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"
#include "tui/parts/ledger_row.h"
#include "wallet/people/contacts.h"
#include "wallet/people/members.h"

enum {
    NAME_WIDTH_MAX = 44
};

struct contacts_screen {
    struct person_list contacts;
    struct list list;
    size_t width;
};

static void contacts_free(void *state)
{
    struct contacts_screen *screen = state;
    person_list_clear(&screen->contacts);
    free(screen);
}

static void refresh_list(void *state)
{
    struct contacts_screen *screen = state;
    person_list_clear(&screen->contacts);
    contacts_list(session_wallet(), &screen->contacts);
}

static bool check_contacts(void *state, struct job *job, struct error *error)
{
    (void)state;
    struct wallet *wallet = job_wallet(job, error);
    bool is_checked = wallet && members_update_contacts(wallet, job_patience(job), error);
    screen_wake();
    return is_checked;
}

static void describe_row(void *state, size_t index, struct row *row)
{
    const struct contacts_screen *screen = state;
    const struct person *person = &screen->contacts.items[index];
    struct account account = account_of_key(&person->key);
    ledger_add_party(row, &account, person->name, min_size(screen->width / 2, NAME_WIDTH_MAX));
    if (*person_caution(person))
        row_add(row, STYLE_WARNING, "%s · ", person_caution(person));
    row_add(row, STYLE_QUIET, "%s", circle_label(session_wallet(), &person->circle).text);
}

static void choose_row(void *state, size_t index)
{
    const struct contacts_screen *screen = state;
    struct link link;
    struct error error;
    if (contacts_address(session_wallet(), screen->contacts.items[index].name, &link, &error))
        person_open(&link);
    else
        dialog_error(&error);
}

static void add_contact(void *state)
{
    (void)state;
    find_open();
}

static void describe_list(void *state, struct view *view)
{
    struct contacts_screen *screen = state;
    size_t count = screen->contacts.count;
    struct view *beside = count > 0 ? view_beside(view) : NULL;
    if (beside) {
        const struct person *person = &screen->contacts.items[list_selection(&screen->list, count)];
        person_describe(beside, &person->circle, &person->key);
    }
    screen->width = view_width(view);
    view_title(view, _("Contacts"));
    if (count == 0)
        view_text(view, STYLE_QUIET,
                  _("None yet. Add one by their name, their link or their key."));
    view_list(view, &screen->list, count);
    view_action(view, 'a', _("add"), add_contact);
}

void contacts_open(void)
{
    static const struct screen_type type = {describe_list, refresh_list, contacts_free};
    static const struct job_type checking = {.work = check_contacts};
    struct contacts_screen *screen = xcalloc(1, sizeof *screen);
    screen->list = (struct list){.describe = describe_row, .choose = choose_row, .verb = _("open")};
    screen_open(&type, screen);
    if (session_net())
        job_start(&checking);
}
