#include "tui/parts/dialog.h"

#include "base/environment.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "tui/app/screen.h"
#include "tui/app/stack.h"

/* Every text is NULL where a dialog has none. */
struct dialog {
    void *opener;
    enum style style;
    char *title;
    char *text;
    char *link;
    struct qr qr;
    char *label;
    char *verb;
    struct field answer;
    struct error error;
    bool (*accept)(void *state, const char *answer, struct error *error);
    action_fn *then;
};

static void dialog_free(void *state)
{
    struct dialog *dialog = state;
    free(dialog->title);
    free(dialog->text);
    free(dialog->link);
    qr_clear(&dialog->qr);
    free(dialog->label);
    free(dialog->verb);
    field_clear(&dialog->answer);
    free(dialog);
}

static void confirm(void *state)
{
    struct dialog *dialog = state;
    if (dialog->accept) {
        const char *typed = field_text(&dialog->answer);
        bool is_path = dialog->answer.is_path;
        AUTO_FREE char *answer = is_path ? dialog_path(typed) : text_trimmed(typed);
        if (is_path && !*answer) {
            error_setf(&dialog->error, ERROR_USAGE, _("Give the file a name."));
            return;
        }
        if (!dialog->accept(dialog->opener, answer, &dialog->error))
            return;
    }
    screen_close();
    if (dialog->then)
        dialog->then(dialog->opener);
}

static void describe_paragraphs(struct view *view, const char *text)
{
    while (text && *text) {
        size_t length = strcspn(text, "\n");
        view_text(view, STYLE_PLAIN, "%.*s", (int)length, text);
        text += length + (text[length] == '\n');
    }
    view_gap(view);
}

static void describe(void *state, struct view *view)
{
    struct dialog *dialog = state;
    view_text(view, dialog->style == STYLE_PLAIN ? STYLE_STRONG : dialog->style, "%s",
              dialog->title);
    view_gap(view);
    describe_paragraphs(view, dialog->text);
    if (dialog->link)
        view_link(view, dialog->link);
    if (dialog->qr.size > 0)
        view_qr(view, &dialog->qr);
    if (dialog->label)
        view_field(view, dialog->label, &dialog->answer);
    view_error(view, &dialog->error);
    view_action(view, PRESS_ENTER, dialog->verb, confirm);
}

static char *copy_of(const char *text)
{
    return text ? xstrdup(text) : NULL;
}

static struct dialog *dialog_open(const char *title, const char *text, const char *verb)
{
    static const struct screen_type type = {.describe = describe, .free = dialog_free};
    struct dialog *dialog = xcalloc(1, sizeof *dialog);
    dialog->opener = stack_top_state();
    dialog->title = xstrdup(title);
    dialog->text = copy_of(text);
    dialog->verb = copy_of(verb);
    screen_open(&type, dialog);
    return dialog;
}

void dialog_page(enum style style, const char *title, const char *text)
{
    dialog_open(title, text, NULL)->style = style;
}

void dialog_error(const struct error *error)
{
    if (error->code == ERROR_CANCELLED)
        return;
    bool is_unknown = error_outcome(error->code) == OUTCOME_UNKNOWN;
    dialog_page(is_unknown ? STYLE_WARNING : STYLE_BAD,
                is_unknown ? _("Not known yet") : _("That didn't work"), error->message);
}

void dialog_confirm(const char *title, const char *text, const char *verb, action_fn *confirmed)
{
    dialog_open(title, text, verb)->then = confirmed;
}

static struct dialog *ask(const struct dialog_question *question, const char *label)
{
    struct dialog *dialog = dialog_open(question->title, question->text, question->verb);
    dialog->label = xstrdup(label);
    dialog->accept = question->accept;
    dialog->then = question->then;
    if (question->value)
        field_set(&dialog->answer, question->value);
    return dialog;
}

void dialog_ask(const struct dialog_question *question)
{
    ask(question, question->label);
}

void dialog_ask_file(const struct dialog_question *question)
{
    ask(question, _("File"))->answer.is_path = true;
}

void dialog_copy(const char *title, const char *text)
{
    screen_copy(text);
    const char *how = _("It is on the clipboard if your terminal allows that. If not, select it:");
    dialog_open(title, how, NULL)->link = xstrdup(text);
}

void dialog_qr(const char *title, const char *text)
{
    struct qr qr;
    struct error error;
    if (qr_encode(&qr, text, &error))
        dialog_open(title, NULL, NULL)->qr = qr;
    else
        dialog_error(&error);
}

char *dialog_path(const char *typed)
{
    AUTO_FREE char *path = text_trimmed(typed);
    if (text_equal(path, "-"))
        return xstrdup("./-"); /* standard input is the keyboard */
    const char *home = environment_value("HOME");
    return home && text_starts_with(path, "~/") ? xasprintf("%s%s", home, path + 1) : TAKE(path);
}
