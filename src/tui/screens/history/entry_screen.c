#include "tui/screens/history/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "tui/app/job.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"
#include "tui/screens/people/screens.h"
#include "tui/screens/shop/screens.h"
#include "wallet/history/books.h"
#include "wallet/history/entry_details.h"
#include "wallet/history/refund.h"
#include "wallet/pay/payment.h"
#include "wallet/people/people.h"

struct entry_screen {
    int64_t seq;
    struct entry_details details;
    struct event *quote;
    struct event *fetched; /* the job's */
    struct error error;
};

static void entry_free(void *state)
{
    struct entry_screen *screen = state;
    OWNED(event) *quote = screen->quote ? screen->quote : screen->fetched;
    entry_details_clear(&screen->details);
    free(screen);
}

static void refresh(void *state)
{
    struct entry_screen *screen = state;
    entry_details_clear(&screen->details);
    if (entry_details_read(&screen->details, session_wallet(), screen->seq, screen->quote,
                           &screen->error))
        screen->error.code = ERROR_NONE;
}

static bool fetch(void *state, struct job *job, struct error *error)
{
    struct entry_screen *screen = state;
    struct wallet *wallet = job_wallet(job, error);
    screen->fetched = wallet ? entry_details_fetch(wallet, screen->seq, job_patience(job)) : NULL;
    return wallet != NULL;
}

static void fetched(void *state, const struct error *error)
{
    (void)error;
    struct entry_screen *screen = state;
    screen->quote = TAKE(screen->fetched);
    refresh(screen);
}

static bool take_label(void *state, const char *answer, struct error *error)
{
    const struct entry_screen *screen = state;
    return label_set(session_wallet(), &screen->details.posting.note, answer, error);
}

static void ask_label(void *state)
{
    const struct entry_screen *screen = state;
    dialog_ask(&(struct dialog_question){.title = _("Label this payment"),
                                         .text = _("Only this computer keeps it."),
                                         .label = _("Label"),
                                         .value = screen->details.posting.memo,
                                         .verb = _("save"),
                                         .accept = take_label});
}

static bool take_category(void *state, const char *answer, struct error *error)
{
    const struct entry_screen *screen = state;
    return category_set(session_wallet(), screen->seq, answer, error);
}

static bool take_partys_category(void *state, const char *answer, struct error *error)
{
    const struct entry_screen *screen = state;
    const struct posting *posting = &screen->details.posting;
    struct wallet *wallet = session_wallet();
    return category_set_for(wallet, posting_circle(posting, wallet), &posting->other, answer,
                            error);
}

static void ask_category_of(const struct entry_screen *screen, bool is_partys)
{
    dialog_ask(&(struct dialog_question){
        .title = is_partys ? _("A category for all their entries") : _("This entry's category"),
        .text = _("It names the account in your books, such as rent or supplies:flour."),
        .label = _("Category"),
        .value = screen->details.posting.category,
        .verb = _("save"),
        .accept = is_partys ? take_partys_category : take_category});
}

static void ask_category(void *state)
{
    ask_category_of(state, false);
}

static void ask_partys_category(void *state)
{
    ask_category_of(state, true);
}

static void open_match(void *state)
{
    const struct entry_screen *screen = state;
    match_open(screen->seq);
}

static void unmatch(void *state)
{
    struct entry_screen *screen = state;
    struct error error;
    if (!request_unmatch(session_wallet(), screen->seq, &error))
        dialog_error(&error);
    refresh(screen);
}

static void open_refund(void *state)
{
    const struct entry_screen *screen = state;
    refund_open(&screen->details.posting);
}

static void open_receipt(void *state)
{
    const struct entry_screen *screen = state;
    receipt_open(&screen->details.posting.note);
}

static void open_person(void *state)
{
    const struct entry_screen *screen = state;
    const struct posting *posting = &screen->details.posting;
    struct wallet *wallet = session_wallet();
    struct key key;
    struct link link;
    struct error error;
    if (!account_key(&posting->other, &key))
        return;
    if (person_address(wallet, posting_circle(posting, wallet), &key, &link, &error))
        person_open(&link);
    else
        dialog_error(&error);
}

static void describe_actions(struct view *view, const struct posting *posting)
{
    if (posting->has_note) {
        view_action(view, 'l', _("label"), ask_label);
        view_action(view, 'e', _("receipt"), open_receipt);
    }
    if (refund_is_possible(posting))
        view_action(view, 'r', _("refund"), open_refund);
    if (account_has_key(&posting->other))
        view_action(view, 'c', _("person"), open_person);
    if (refund_is_possible(posting) && !*posting->sale.text)
        view_action(view, 'm', _("match"), open_match);
    else if (*posting->sale.text && !text_equal(posting->sale.text, posting->ref.text))
        view_action(view, 'u', _("unmatch"), unmatch);
    view_action(view, 'a', _("category"), ask_category);
    if (account_has_key(&posting->other))
        view_action(view, 'A', _("their category"), ask_partys_category);
}

static void describe_details(struct view *view, const struct entry_details *details)
{
    const struct posting *posting = &details->posting;
    struct currency currency = session_currency();
    view_text(view, posting->is_unsigned ? STYLE_BAD : STYLE_STRONG, "%s %s · %s",
              phrase_change(posting->amount, &currency).text, currency.code,
              phrase_posting(posting));
    view_gap(view);
    for (size_t i = 0; i < details->count; i++) {
        const struct entry_detail *item = &details->items[i];
        view_pair(view, item->label, item->is_warning ? STYLE_WARNING : STYLE_PLAIN, "%s",
                  item->value.text);
    }
}

void entry_describe(struct view *view, int64_t seq)
{
    SCOPED(entry_details) details = {0};
    if (entry_details_read(&details, session_wallet(), seq, NULL, NULL))
        describe_details(view, &details);
}

static void describe(void *state, struct view *view)
{
    const struct entry_screen *screen = state;
    view_error(view, &screen->error);
    if (screen->details.count == 0)
        return;
    describe_details(view, &screen->details);
    describe_actions(view, &screen->details.posting);
}

void entry_open(int64_t seq)
{
    static const struct screen_type type = {describe, refresh, entry_free};
    static const struct job_type fetching = {.work = fetch, .done = fetched};
    struct entry_screen *screen = xcalloc(1, sizeof *screen);
    screen->seq = seq;
    screen_open(&type, screen);
    if (session_net())
        job_start(&fetching);
}
