/*
 * The back end for screen readers and slow lines. It only ever appends: a screen is read out once,
 * and after that only what has changed. It asks for each field in turn, and then for a number.
 */
#include "tui/app/backend.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "tui/app/plain_menu.h"
#include "tui/app/plain_text.h"
#include "tui/app/screen.h"
#include "tui/app/stack.h"
#include "tui/term/glyphs.h"
#include "tui/term/terminal.h"

#include <unistd.h>

enum {
    VALUE_SHOWN_MAX = 40,
    ECHO_WIDTH = 4096,
    AT_MENU = INT32_MAX, /* as the index of the field that is asked for */
};

static struct {
    uint64_t screen_number;
    struct transcript said;
    struct transcript offered;
    size_t asking;
    bool asks_one;           /* and then goes back to the menu */
    bool is_prompting;       /* the prompt is the last line */
    bool is_typing;          /* an answer has been begun */
    bool has_insisted;       /* on a passphrase that was left empty */
    struct phrase challenge; /* that is being asked for, or empty */
    struct field answer;
    char *echoed;
} plain;

static bool open_plain(struct error *error)
{
    (void)error;
    return true;
}

static void end_prompt(void)
{
    if (plain.is_prompting)
        terminal_write("\n");
    plain.is_prompting = false;
    free(TAKE(plain.echoed));
}

static void close_plain(void)
{
    end_prompt();
    transcript_clear(&plain.said);
    transcript_clear(&plain.offered);
    field_clear(&plain.answer);
}

static void say(const char *text)
{
    end_prompt();
    terminal_write(text);
    terminal_write("\n");
}

/* Takes back what is no longer in the answer, and writes what is new. */
static void echo(void)
{
    if (!plain.is_prompting || !isatty(STDIN_FILENO))
        return;
    size_t cursor;
    char *shown = field_shown(&plain.answer, ECHO_WIDTH, &cursor);
    const char *old = plain.echoed ? plain.echoed : "";
    bool grew = text_starts_with(shown, old);
    bool shrank = !grew && text_starts_with(old, shown);
    size_t kept = grew ? strlen(old) : shrank ? strlen(shown) : 0;
    AUTO_FREE char *rubbed = glyphs_repeated("\b \b", text_width(old + kept));
    terminal_write(rubbed);
    terminal_write(shown + kept);
    free(plain.echoed);
    plain.echoed = shown;
}

static char *prompt_for(const struct part *asked)
{
    if (*plain.challenge.text)
        return xasprintf(_("Type %s to confirm: "), plain.challenge.text);
    if (!asked)
        return glyphs_adapted(_("Number: "));
    size_t cursor;
    AUTO_FREE char *value = field_shown(asked->field, VALUE_SHOWN_MAX, &cursor);
    if (value[0] && !asked->field->is_secret)
        return xasprintf("%s [%s]: ", asked->label, value);
    if (!asked->field->hint)
        return xasprintf("%s: ", asked->label);
    AUTO_FREE char *hint = glyphs_adapted(asked->field->hint);
    return xasprintf("%s (%s): ", asked->label, hint);
}

static void start_screen(const struct view *view)
{
    if (plain.screen_number != 0 && !view->is_busy)
        say("");
    plain.screen_number = view->screen_number;
    transcript_forget_body(&plain.said);
    transcript_clear(&plain.offered);
    field_clear(&plain.answer);
    plain.asking = 0;
    plain.asks_one = false;
    plain.is_typing = false;
    plain.has_insisted = false;
    *plain.challenge.text = '\0';
}

/* Numbers are read out again whenever one of them has a new meaning. */
static void offer_menu(const struct view *view)
{
    SCOPED(menu) menu = menu_of(view);
    SCOPED(transcript) lines = transcript_of_menu(&menu);
    if (transcript_equal(&lines, &plain.offered))
        return;
    transcript_clear(&plain.offered);
    transcript_say_new(&plain.offered, &lines, say);
}

static void show(const struct view *view)
{
    if (view->screen_number != plain.screen_number)
        start_screen(view);
    SCOPED(transcript) lines = transcript_of(view);
    transcript_say_new(&plain.said, &lines, say);
    if (view->is_busy)
        return;
    const struct part *asked = view_find_field(view, plain.asking);
    if (!asked && !*plain.challenge.text)
        offer_menu(view);
    if (!plain.is_prompting) {
        AUTO_FREE char *prompt = prompt_for(asked);
        terminal_write(prompt);
        plain.is_prompting = true;
    }
    echo();
}

/* A pasted line can't be told from a typed one here. A script is its user's own. */
static bool start_challenge(const struct view *view)
{
    if (!view->uses_key || !isatty(STDIN_FILENO))
        return false;
    plain.challenge = phrase_challenge();
    plain.asking = AT_MENU;
    return true;
}

static void press_enter(const struct view *view)
{
    const struct action *onward = view_find_action(view, PRESS_ENTER);
    plain.asking = 0;
    transcript_forget_errors(&plain.said);
    if (onward)
        onward->run(onward->argument);
}

static void take_challenge(const struct view *view)
{
    AUTO_FREE char *answer = text_trimmed(field_text(&plain.answer));
    bool is_met = text_equal(answer, plain.challenge.text);
    *plain.challenge.text = '\0';
    if (is_met) {
        press_enter(view);
        return;
    }
    screen_notice(STYLE_WARNING, _("That isn't the number, so nothing was done."));
    transcript_forget_errors(&plain.said);
    transcript_clear(&plain.offered);
}

/* What a form asks and what Enter does may depend on what was typed, so it is described again. */
static void go_on(const struct view *before, bool is_answered)
{
    SCOPED(view) view = {.width = before->width, .height = before->height, .is_plain = true};
    stack_describe(&view);
    const struct part *next = plain.asks_one ? NULL : view_find_field(&view, plain.asking + 1);
    while (next && next->field->is_optional)
        next = view_find_field(&view, ++plain.asking + 1);
    plain.asking = next ? plain.asking + 1 : AT_MENU;
    if (plain.asking == AT_MENU && is_answered && !plain.asks_one &&
        view.screen_number == before->screen_number && !view.list &&
        view_find_action(&view, PRESS_ENTER) && !start_challenge(&view))
        press_enter(&view);
}

/* After the last field a form goes on by itself, unless there is more to choose or to confirm. */
static void take_field(const struct view *view, struct field *field)
{
    /* After one Enter too many, the passphrase would be typed at the menu, which echoes it. */
    bool is_missing = field->is_secret && !field->is_optional && field_is_empty(field);
    plain.has_insisted = is_missing && !plain.has_insisted;
    if (plain.has_insisted)
        return;
    bool is_answered = !field->is_secret && !field_is_empty(&plain.answer);
    if (is_answered)
        field_set(field, field_text(&plain.answer));
    if (is_answered && field->changed)
        field->changed(view->state);
    go_on(view, is_answered);
}

static void take_choice(const struct view *view)
{
    AUTO_FREE char *answer = text_trimmed(field_text(&plain.answer));
    SCOPED(menu) menu = menu_of(view);
    const struct pick *pick = menu_find(&menu, answer);
    if (!answer[0]) {
        plain.screen_number = 0;
    } else if (!pick) {
        screen_notice(STYLE_WARNING,
                      _("Type one of the numbers, or only Enter to hear it all again."));
        transcript_forget_errors(&plain.said);
    } else if (pick->kind == PICK_FIELD) {
        plain.asking = pick->index;
        plain.asks_one = true;
    } else if (pick->key == PRESS_ENTER && start_challenge(view)) {
        plain.asks_one = false;
    } else {
        plain.asking = pick->kind == PICK_ACTION ? 0 : AT_MENU;
        plain.asks_one = false;
        transcript_forget_errors(&plain.said);
        pick_take(view, pick);
    }
}

/* Only the keys that work at the end of a line, since the cursor can't go back. */
static void type_into(struct field *field, struct press press)
{
    int32_t code = press.code;
    if (press.pasted || press_is_text(code) || code == PRESS_BACKSPACE ||
        code == PRESS_CONTROL('u') || code == PRESS_CONTROL('w'))
        stack_edit(field, press);
}

static bool take_press(const struct view *view, struct press press)
{
    bool is_empty = field_is_empty(&plain.answer);
    if (press.code == PRESS_ESCAPE || (press.code == PRESS_CONTROL('d') && is_empty)) {
        const struct action *back = view_find_action(view, PRESS_ESCAPE);
        if (back)
            back->run(back->argument);
        else if (press.code != PRESS_ESCAPE)
            screen_close_all();
        return true;
    }
    if (view->is_busy)
        return false;
    const struct part *asked = view_find_field(view, plain.asking);
    struct field *field = asked ? asked->field : NULL;
    if (press.code != PRESS_ENTER || press.pasted) {
        plain.answer.keeps_lines = field && field->keeps_lines;
        plain.answer.limit = field && !field->is_secret ? field->limit : 0;
        if (field && field->is_secret && !plain.is_typing)
            field_clear(field);
        plain.is_typing = true;
        type_into(field && field->is_secret ? field : &plain.answer, press);
        return false;
    }
    echo();
    end_prompt();
    plain.is_typing = false;
    if (*plain.challenge.text)
        take_challenge(view);
    else if (field)
        take_field(view, field);
    else
        take_choice(view);
    field_clear(&plain.answer);
    return true;
}

const struct backend plain_backend = {
    .is_plain = true,
    .open = open_plain,
    .close = close_plain,
    .show = show,
    .press = take_press,
};
