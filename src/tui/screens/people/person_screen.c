#include "tui/screens/people/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "core/ledger/link.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/batch_view.h"
#include "tui/parts/dialog.h"
#include "tui/screens/history/screens.h"
#include "tui/screens/market/screens.h"
#include "tui/screens/pay/screens.h"
#include "wallet/market/browse.h"
#include "wallet/people/contacts.h"
#include "wallet/people/portrait.h"

struct person_screen {
    struct link link; /* all that the job reads */
    struct person person;
    struct portrait portrait;
    struct catalogue catalogue;
    struct list list;
    size_t width;
};

static void person_free(void *state)
{
    struct person_screen *screen = state;
    catalogue_clear(&screen->catalogue);
    free(screen);
}

static void refresh_person(void *state)
{
    struct person_screen *screen = state;
    screen->person = person_recall(session_wallet(), &screen->link.pin.id, &screen->link.receiver);
    screen->portrait =
        portrait_recall(session_wallet(), &screen->link.pin.id, &screen->link.receiver);
    catalogue_load(
        &screen->catalogue, session_wallet(),
        &(struct advert_choice){.with_partners = true, .author = &screen->link.receiver});
    catalogue_search(&screen->catalogue, "");
}

static bool check_person(void *state, struct job *job, struct error *error)
{
    const struct person_screen *screen = state;
    struct wallet *wallet = job_wallet(job, error);
    bool is_proven = wallet && portrait_fetch(wallet, &screen->link, job_patience(job), error);
    screen_wake();
    bool is_abroad = wallet && !digest_equal(&screen->link.pin.id, &wallet->link.pin.id);
    bool is_read = is_proven && market_read(wallet, is_abroad, job_patience(job), NULL, error);
    screen_wake();
    return is_read;
}

static void write_to(void *state)
{
    conversation_open(&((const struct person_screen *)state)->link, NULL);
}

static void describe_listing(void *state, size_t index, struct row *row)
{
    const struct person_screen *screen = state;
    struct advert advert;
    if (advert_load(session_wallet(), screen->catalogue.found[index], &advert))
        advert_describe_row(row, &advert, screen->width);
}

static void open_listing(void *state, size_t index)
{
    advert_open(((const struct person_screen *)state)->catalogue.found[index]);
}

static void pay(void *state)
{
    const struct person_screen *screen = state;
    struct order order = {.to = link_to_member(&screen->link, &screen->link.receiver)};
    amount_open(&order);
}

static void open_entries(void *state)
{
    const struct person_screen *screen = state;
    history_open_on(key_hex(&screen->link.receiver).text);
}

static bool save_contact(void *state, const char *answer, struct error *error)
{
    const struct person_screen *screen = state;
    return contacts_add(session_wallet(), answer, &screen->link, error);
}

static void ask_name(void *state)
{
    const struct person_screen *screen = state;
    dialog_ask(
        &(struct dialog_question){.title = _("Save as a contact"),
                                  .text = _("Only this computer keeps the name that you give."),
                                  .label = _("Name"),
                                  .value = screen->person.name,
                                  .verb = _("save"),
                                  .accept = save_contact});
}

static void remove_contact(void *state)
{
    const struct person_screen *screen = state;
    struct error error;
    if (contacts_remove(session_wallet(), screen->person.name, &error))
        screen_close();
    else
        dialog_error(&error);
}

static void ask_removal(void *state)
{
    const struct person_screen *screen = state;
    dialog_confirm(_("Remove this contact?"), person_label(&screen->person).text, _("remove"),
                   remove_contact);
}

static void describe_facts(struct view *view, const struct person *person,
                           const struct portrait *portrait)
{
    SCOPED(summary) summary = {.title = xstrdup(person_label(person).text)};
    if (*portrait->about)
        summary_add(&summary, TONE_FACT, _("About"), "%s", portrait->about);
    summary_add_portrait(&summary, portrait, true);
    summary_describe(view, &summary);
    view_pair(view, _("Contact"), STYLE_PLAIN, "%s",
              person->is_contact ? _("saved") : _("not saved"));
    view_pair(view, _("Goes by"), *person->attested ? STYLE_PLAIN : STYLE_QUIET, "%s",
              *person->attested ? person->attested : _("no public name"));
    view_pair(view, _("Circle"), STYLE_PLAIN, "%s",
              circle_label(session_wallet(), &person->circle).text);
    view_pair(view, _("Key"), STYLE_QUIET, "%s", key_hex(&person->key).text);
    view_gap(view);
    view_phrases(view, STYLE_WARNING, person_warnings(person));
}

void person_describe(struct view *view, const struct digest *circle, const struct key *key)
{
    struct person person = person_recall(session_wallet(), circle, key);
    struct portrait portrait = portrait_recall(session_wallet(), circle, key);
    describe_facts(view, &person, &portrait);
}

static void describe_person(void *state, struct view *view)
{
    struct person_screen *screen = state;
    const struct person *person = &screen->person;
    screen->width = view_width(view);
    describe_facts(view, person, &screen->portrait);
    if (screen->catalogue.count > 0)
        view_list(view, &screen->list, screen->catalogue.count);
    if (session_wallet()->can_sign && session_net())
        view_action(view, 'p', _("pay"), pay);
    view_action(view, 's', person->is_contact ? _("save again, rename") : _("save as a contact"),
                ask_name);
    view_action(view, 'h', _("history"), open_entries);
    if (session_wallet()->can_sign)
        view_action(view, 'w', _("write"), write_to);
    if (person->is_contact)
        view_action(view, 'd', _("remove"), ask_removal);
}

void person_open(const struct link *link)
{
    static const struct screen_type type = {describe_person, refresh_person, person_free};
    static const struct job_type checking = {.work = check_person};
    struct person_screen *screen = xcalloc(1, sizeof *screen);
    screen->link = *link;
    screen->list =
        (struct list){.describe = describe_listing, .choose = open_listing, .verb = _("open")};
    screen_open(&type, screen);
    if (session_net())
        job_start(&checking);
}

/* Going back then leads past the search. */
static void open_found(const struct link *link)
{
    screen_close();
    person_open(link);
}

void find_open(void)
{
    payee_choose(_("Find someone"), open_found);
}
