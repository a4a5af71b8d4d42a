#include "tui/screens/market/screens.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/prose.h"
#include "base/text.h"
#include "keys/signer.h"
#include "tui/app/screen.h"
#include "tui/app/session.h"
#include "tui/parts/dialog.h"
#include "tui/screens/market/unseal_screen.h"
#include "tui/screens/pay/screens.h"
#include "wallet/market/bills.h"
#include "wallet/pay/post.h"

#include <utf8proc.h>

enum {
    LETTERS_SHOWN = 200,
    PLAIN_LETTERS_SHOWN = 10,
    MARGINS = 6
};

/* A list scrolls to its end, as text doesn't, so the messages are broken into its rows. */
struct script_line {
    enum style style;
    char *text;
};

struct conversation_screen {
    struct postman *postman;
    struct link with;
    struct person person;
    bool is_blocked;
    bool needs_key;
    struct numbers letters;
    bool has_bill; /* to pay: the oldest */
    struct bill bill;

    struct script_line *lines;
    size_t line_count;
    size_t width; /* that they were broken for, or 0 if they must be made anew */
    struct list list;

    bool is_billing;
    struct field text;
    struct field amount;
    struct field passphrase;
    struct error error;
};

static void drop_lines(struct conversation_screen *screen)
{
    while (screen->line_count > 0)
        free(screen->lines[--screen->line_count].text);
}

static void conversation_screen_free(void *state)
{
    struct conversation_screen *screen = state;
    postman_give_back(screen->postman);
    numbers_clear(&screen->letters);
    drop_lines(screen);
    free(screen->lines);
    field_clear(&screen->text);
    field_clear(&screen->amount);
    field_clear(&screen->passphrase);
    free(screen);
}

static void refresh(void *state)
{
    struct conversation_screen *screen = state;
    struct wallet *wallet = session_wallet();
    const struct key *key = &screen->with.receiver;
    screen->person = person_recall(wallet, &screen->with.pin.id, key);
    screen->is_blocked = letters_are_blocked(wallet, key);
    screen->needs_key = postman_needs_key(screen->postman);
    size_t before = screen->letters.count;
    screen->letters.count = 0;
    letters_list(wallet, key, false, &screen->letters);
    if (screen->letters.count != before) {
        letters_mark_read(wallet, &screen->letters);
        screen->list.selected = SIZE_MAX;
    }
    screen->width = 0;
}

/* Breaks after a space where there is one. Each row starts with the margin. */
static void add_broken(struct conversation_screen *screen, enum style style, const char *margin,
                       const char *text)
{
    size_t room = max_size(screen->width, (size_t)2 * MARGINS) - MARGINS;
    do {
        const char *end = text;
        const char *space = NULL;
        for (size_t used = 0; *end;) {
            const char *next = end;
            int32_t c = text_next(&next);
            used += (size_t)utf8proc_charwidth(c);
            if (used > room)
                break;
            end = next;
            space = c == ' ' ? end : space;
        }
        end = *end && space ? space : end;
        struct script_line line = {style, xasprintf("%s%.*s", margin, (int)(end - text), text)};
        ARRAY_PUSH(screen->lines, screen->line_count, line);
        text = end;
    } while (*text);
}

/* Others' lines are marked, so that none can pass for a heading or for a bill's status. */
static void add_letter(struct conversation_screen *screen, const struct kept_letter *kept)
{
    struct wallet *wallet = session_wallet();
    add_broken(screen, STYLE_QUIET, "", letter_heading(wallet, kept).text);
    AUTO_FREE char *words = bill_words(kept);
    const char *rest = words;
    for (char *line; (line = prose_next_line(&rest)); free(line))
        add_broken(screen, STYLE_PLAIN, "  > ", line);
    struct bill bill;
    if (!bill_of(&bill, wallet, kept))
        return;
    add_broken(screen, bill.status == BILL_PAID ? STYLE_GOOD : STYLE_STRONG, "  ",
               bill_phrase(&bill, wallet).text);
    if (*bill_warning(&bill, wallet).text)
        add_broken(screen, STYLE_WARNING, "  ", bill_warning(&bill, wallet).text);
    if (!screen->has_bill && !bill.is_mine && bill.status == BILL_OPEN) {
        screen->has_bill = true;
        screen->bill = bill;
    }
}

static void lay_out(struct conversation_screen *screen, size_t width, size_t most)
{
    const struct numbers *letters = &screen->letters;
    drop_lines(screen);
    screen->width = width;
    screen->has_bill = false;
    for (size_t i = letters->count - min_size(letters->count, most); i < letters->count; i++) {
        SCOPED(kept_letter) kept = {0};
        if (letter_load(session_wallet(), letters->items[i], &kept))
            add_letter(screen, &kept);
    }
    screen->list.selected = min_size(screen->list.selected, max_size(screen->line_count, 1) - 1);
}

static bool write_letter(void *state, struct job *job, struct error *error)
{
    struct conversation_screen *screen = state;
    const char *text = field_text(&screen->text);
    struct wallet *wallet = job_wallet(job, error);
    struct billing billing = {.to = screen->with};
    if (!wallet || (screen->is_billing &&
                    !billing_set_terms(&billing, wallet, field_text(&screen->amount), text, error)))
        return false;
    OWNED(signer) *signer = postman_signer(screen->postman, job, &screen->passphrase, error);
    return signer && (screen->is_billing
                          ? billings_write(&billing, 1, wallet, signer, error)
                          : post_write(wallet, signer, &screen->with, text, &billing.id, error));
}

static void written(void *state, const struct error *error)
{
    struct conversation_screen *screen = state;
    job_keep_error(&screen->error, error);
    if (error)
        return;
    postman_nudge(screen->postman);
    field_clear(&screen->text);
    field_clear(&screen->amount);
    screen->is_billing = false;
    screen_focus(0);
    refresh(screen);
}

static void submit(void *state)
{
    (void)state;
    static const struct job_type type = {.work = write_letter, .done = written};
    job_run(&type, _("Sealing it…"));
}

static void go_on_to_pay(void *state)
{
    struct conversation_screen *screen = state;
    struct order order = {0};
    if (bill_order(&order, &screen->bill, session_wallet(), &screen->error))
        amount_open(&order);
}

static void pay_bill(void *state)
{
    const struct conversation_screen *screen = state;
    if (screen->bill.pays_another)
        dialog_confirm(_("Pay someone else?"), bill_warning(&screen->bill, session_wallet()).text,
                       _("go on"), go_on_to_pay);
    else
        go_on_to_pay(state);
}

static void toggle_billing(void *state)
{
    struct conversation_screen *screen = state;
    screen->is_billing = !screen->is_billing;
    screen_focus(0);
}

static void toggle_block(void *state)
{
    struct conversation_screen *screen = state;
    letters_block(session_wallet(), &screen->with.receiver, !screen->is_blocked);
    refresh(screen);
    screen_notice(STYLE_PLAIN,
                  screen->is_blocked ? _("%s is blocked.") : _("%s is no longer blocked."),
                  person_label(&screen->person).text);
}

static void open_new(void *state)
{
    (void)state;
    unseal_open();
}

static void describe_line(void *state, size_t index, struct row *row)
{
    const struct script_line *line = &((const struct conversation_screen *)state)->lines[index];
    row_add(row, line->style, "%s", line->text);
}

static void describe_form(struct view *view, struct conversation_screen *screen)
{
    view_gap(view);
    if (screen->is_billing)
        view_field(view, phrase_format(_("Amount in %s"), session_currency().code).text,
                   &screen->amount);
    view_field(view, screen->is_billing ? _("For") : _("Message"), &screen->text);
    postman_describe_unlock(screen->postman, view, &screen->passphrase);
    view_error(view, &screen->error);
    view_action(view, PRESS_ENTER, screen->is_billing ? _("send the bill") : _("send"), submit);
    if (screen->has_bill && session_net())
        view_action(view, PRESS_CONTROL('o'), _("pay the bill"), pay_bill);
    if (screen->needs_key)
        view_action(view, PRESS_CONTROL('r'), _("open new"), open_new);
    view_action(view, PRESS_CONTROL('g'), screen->is_billing ? _("message") : _("bill"),
                toggle_billing);
}

static void describe(void *state, struct view *view)
{
    struct conversation_screen *screen = state;
    bool is_plain = view_is_plain(view);
    if (screen->width != view_width(view))
        lay_out(screen, view_width(view), is_plain ? PLAIN_LETTERS_SHOWN : LETTERS_SHOWN);
    view_title(view, "%s", person_label(&screen->person).text);
    view_phrases(view, STYLE_WARNING, person_warnings(&screen->person));
    if (screen->line_count == 0)
        view_text(view, STYLE_QUIET, _("Only the two of you can read what you write here."));
    else if (!is_plain)
        view_list(view, &screen->list, screen->line_count);
    for (size_t i = 0; is_plain && i < screen->line_count; i++)
        describe_line(screen, i, view_row(view));
    if (session_wallet()->can_sign)
        describe_form(view, screen);
    view_action(view, PRESS_CONTROL('x'), screen->is_blocked ? _("unblock") : _("block them"),
                toggle_block);
}

void conversation_open(const struct link *with, const char *draft)
{
    static const struct screen_type type = {describe, refresh, conversation_screen_free};
    struct conversation_screen *screen = xcalloc(1, sizeof *screen);
    screen->postman = postman_borrow();
    screen->with = link_to_member(with, &with->receiver);
    screen->list = (struct list){.describe = describe_line, .is_aside = true};
    screen->text.limit = LETTER_TEXT_MAX;
    if (draft)
        field_set(&screen->text, draft);
    screen_open(&type, screen);
}
