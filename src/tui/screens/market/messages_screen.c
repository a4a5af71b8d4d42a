#include "tui/screens/market/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/prose.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"
#include "tui/parts/ledger_row.h"
#include "tui/screens/market/unseal_screen.h"
#include "tui/screens/pay/screens.h"
#include "wallet/market/bills.h"
#include "wallet/market/inbox.h"

enum {
    NAME_WIDTH_MAX = 32,
    DAY_WIDTH = 11,
    UNREAD_WIDTH = 7
};

struct messages_screen {
    struct postman *postman;
    bool shows_strangers;
    struct correspondents people;
    size_t stranger_count;
    size_t sealed;
    bool needs_key;
    struct list list;
    size_t width;
};

static void messages_free(void *state)
{
    struct messages_screen *screen = state;
    postman_give_back(screen->postman);
    correspondents_clear(&screen->people);
    free(screen);
}

static void refresh(void *state)
{
    struct messages_screen *screen = state;
    struct wallet *wallet = session_wallet();
    correspondents_clear(&screen->people);
    correspondents_list(wallet, true, &screen->people);
    screen->stranger_count = screen->people.count;
    if (!screen->shows_strangers) {
        correspondents_clear(&screen->people);
        correspondents_list(wallet, false, &screen->people);
    }
    screen->sealed = inbox_sealed(wallet);
    screen->needs_key = postman_needs_key(screen->postman);
}

static void describe_row(void *state, size_t index, struct row *row)
{
    const struct messages_screen *screen = state;
    const struct correspondent *item = &screen->people.items[index];
    struct wallet *wallet = session_wallet();
    SCOPED(kept_letter) last = {0};
    if (!letter_load(wallet, item->last, &last))
        return;
    struct person person = person_by_key(wallet, &item->key);
    struct account account = account_of_key(&item->key);
    ledger_add_party(row, &account, person.name, min_size(screen->width / 3, NAME_WIDTH_MAX));
    row_column(row, -DAY_WIDTH, STYLE_QUIET, "%s", phrase_day(last.letter.at, clock_now()).text);
    row_column(row, -UNREAD_WIDTH, STYLE_GOOD, "%s",
               item->unread > 0 ? phrase_format(_("%zu new"), item->unread).text : "");
    struct bill bill;
    row_add(row, item->unread > 0 ? STYLE_STRONG : STYLE_QUIET, "%s",
            bill_of(&bill, wallet, &last) ? bill_phrase(&bill, wallet).text : last.letter.text);
}

/* Its lines are marked, as in a conversation. */
static void describe_last(struct view *view, const struct correspondent *item)
{
    struct wallet *wallet = session_wallet();
    SCOPED(kept_letter) last = {0};
    if (!letter_load(wallet, item->last, &last))
        return;
    view_text(view, STYLE_QUIET, "%s", letter_heading(wallet, &last).text);
    struct bill bill;
    if (bill_of(&bill, wallet, &last))
        view_text(view, STYLE_STRONG, "%s", bill_phrase(&bill, wallet).text);
    AUTO_FREE char *words = bill_words(&last);
    const char *rest = words;
    for (char *line; (line = prose_next_line(&rest)); free(line))
        view_text(view, STYLE_PLAIN, "> %s", line);
}

static void choose(void *state, size_t index)
{
    const struct key *key = &((const struct messages_screen *)state)->people.items[index].key;
    struct digest circle = person_circle(session_wallet(), key);
    struct link link;
    struct error error;
    if (person_address(session_wallet(), &circle, key, &link, &error))
        conversation_open(&link, NULL);
    else
        dialog_error(&error);
}

static void write_to(const struct link *to)
{
    screen_close();
    conversation_open(to, NULL);
}

static void write_new(void *state)
{
    (void)state;
    payee_choose(_("Whom do you want to write to?"), write_to);
}

static void turn_page(void *state)
{
    struct messages_screen *screen = state;
    screen->shows_strangers = !screen->shows_strangers;
    refresh(screen);
}

static void open_new(void *state)
{
    (void)state;
    unseal_open();
}

static void bill_many(void *state)
{
    (void)state;
    billing_open();
}

static void describe(void *state, struct view *view)
{
    struct messages_screen *screen = state;
    bool can_sign = session_wallet()->can_sign;
    size_t count = screen->people.count;
    struct view *beside = count > 0 ? view_beside(view) : NULL;
    if (beside)
        describe_last(beside, &screen->people.items[list_selection(&screen->list, count)]);
    screen->width = view_width(view);
    view_title(view, screen->shows_strangers ? _("Messages from strangers") : _("Messages"));
    if (screen->needs_key && screen->sealed > 0)
        view_text(view, STYLE_WARNING,
                  ngettext("%zu message waits for your key.", "%zu messages wait for your key.",
                           screen->sealed),
                  screen->sealed);
    else if (count == 0)
        view_text(view, STYLE_QUIET, _("No messages yet."));
    view_list(view, &screen->list, count);
    if (can_sign && screen->needs_key)
        view_action(view, 'u', _("open new"), open_new);
    if (can_sign) {
        view_action(view, 'w', _("write"), write_new);
        view_action(view, 'B', _("bill many"), bill_many);
    }
    if (screen->shows_strangers)
        view_action(view, 's', _("members"), turn_page);
    else if (screen->stranger_count > 0)
        view_action(view, 's', phrase_format(_("strangers (%zu)"), screen->stranger_count).text,
                    turn_page);
}

void messages_open(void)
{
    static const struct screen_type type = {describe, refresh, messages_free};
    struct messages_screen *screen = xcalloc(1, sizeof *screen);
    screen->postman = postman_borrow();
    screen->list = (struct list){.describe = describe_row, .choose = choose, .verb = _("open")};
    screen_open(&type, screen);
    if (session_wallet()->can_sign && postman_needs_key(screen->postman))
        unseal_open();
}
