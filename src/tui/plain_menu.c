#include "tui/plain_menu.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/qr.h"
#include "base/text.h"
#include "tui/glyphs.h"
#include "tui/terminal.h"

enum {
    ROWS_A_PAGE = 10
};

void menu_clear(struct menu *menu)
{
    for (size_t i = 0; i < menu->count; i++)
        row_clear(&menu->choices[i].label);
    free(menu->choices);
}

static struct choice *add_unnumbered(struct menu *menu, enum choice_kind kind, size_t index)
{
    struct choice choice = {.kind = kind, .index = index, .number = -1};
    ARRAY_PUSH(menu->choices, menu->count, choice);
    return &menu->choices[menu->count - 1];
}

static struct choice *add_choice(struct menu *menu, enum choice_kind kind, size_t index)
{
    struct choice *choice = add_unnumbered(menu, kind, index);
    choice->number = ++menu->last_number;
    return choice;
}

static void add_rows(struct menu *menu, const struct view *view)
{
    const struct list *list = view->list;
    size_t first = list->selected - list->selected % ROWS_A_PAGE;
    size_t end = min_size(first + ROWS_A_PAGE, view->list_count);
    for (size_t i = first; i < end; i++) {
        struct choice *choice =
            list->choose ? add_choice(menu, CHOICE_ROW, i) : add_unnumbered(menu, CHOICE_ROW, i);
        list->describe(view->state, i, &choice->label);
    }
    if (end < view->list_count)
        row_add(&add_choice(menu, CHOICE_PAGE, end)->label, STYLE_PLAIN,
                _("next rows (from %zu of %zu)"), end + 1, view->list_count);
    if (first > 0)
        row_add(&add_choice(menu, CHOICE_PAGE, first - ROWS_A_PAGE)->label, STYLE_PLAIN,
                _("previous rows"));
}

/* Going back or out is always 0. */
static void add_actions(struct menu *menu, const struct view *view, bool leaving)
{
    int32_t way_out = view_find_action(view, PRESS_ESCAPE) ? PRESS_ESCAPE : 'q';
    for (size_t i = 0; i < view->action_count; i++) {
        const struct action *action = &view->actions[i];
        if (!action->label || (action->key == way_out) != leaving)
            continue;
        struct choice *choice = add_choice(menu, CHOICE_ACTION, i);
        choice->number = leaving ? 0 : choice->number;
        choice->key = action->key;
        row_add(&choice->label, STYLE_PLAIN, "%s", action->label);
    }
}

struct menu menu_of(const struct view *view)
{
    struct menu menu = {0};
    if (view->list)
        add_rows(&menu, view);
    add_actions(&menu, view, false);
    const struct part *part;
    for (size_t i = 0; (part = view_find_field(view, i)); i++)
        row_add(&add_choice(&menu, CHOICE_FIELD, i)->label, STYLE_PLAIN, _("change: %s"),
                part->label);
    if (view->qr_text && locale_is_unicode())
        row_add(&add_choice(&menu, CHOICE_QR, 0)->label, STYLE_PLAIN, _("draw the QR code"));
    add_actions(&menu, view, true);
    return menu;
}

const struct choice *menu_find(const struct menu *menu, const char *answer)
{
    int64_t number;
    bool is_number = text_to_int(answer, INT32_MAX, &number);
    for (size_t i = 0; i < menu->count; i++) {
        const struct choice *choice = &menu->choices[i];
        if (is_number ? choice->number == number : strlen(answer) == 1 && choice->key == answer[0])
            return choice;
    }
    return NULL;
}

static void draw_qr(const char *text)
{
    SCOPED(qr) qr = {0};
    SCOPED(buf) blocks = {0};
    if (qr_encode(&qr, text, NULL))
        qr_add_blocks(&blocks, &qr);
    terminal_write(buf_text(&blocks));
}

void choice_take(const struct view *view, const struct choice *choice)
{
    if (choice->kind == CHOICE_ROW || choice->kind == CHOICE_PAGE)
        view->list->selected = choice->index;
    if (choice->kind == CHOICE_ROW)
        view->list->choose(view->state, choice->index);
    else if (choice->kind == CHOICE_ACTION)
        view->actions[choice->index].run(view->actions[choice->index].argument);
    else if (choice->kind == CHOICE_QR)
        draw_qr(view->qr_text);
}
