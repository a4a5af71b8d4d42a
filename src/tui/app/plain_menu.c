#include "tui/app/plain_menu.h"

#include "base/ascii.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/qr.h"
#include "base/text.h"
#include "tui/term/terminal.h"

enum {
    ROWS_A_PAGE = 10
};

void menu_clear(struct menu *menu)
{
    for (size_t i = 0; i < menu->count; i++)
        row_clear(&menu->picks[i].label);
    free(menu->picks);
}

static struct pick *add_unnumbered(struct menu *menu, enum pick_kind kind, size_t index)
{
    struct pick pick = {.kind = kind, .index = index, .number = -1};
    ARRAY_PUSH(menu->picks, menu->count, pick);
    return &menu->picks[menu->count - 1];
}

static struct pick *add_pick(struct menu *menu, enum pick_kind kind, size_t index)
{
    struct pick *pick = add_unnumbered(menu, kind, index);
    pick->number = ++menu->last_number;
    return pick;
}

static void add_rows(struct menu *menu, const struct view *view)
{
    const struct list *list = view->list;
    size_t first = list->selected - list->selected % ROWS_A_PAGE;
    size_t end = min_size(first + ROWS_A_PAGE, view->list_count);
    for (size_t i = first; i < end; i++) {
        struct pick *pick =
            list->choose ? add_pick(menu, PICK_ROW, i) : add_unnumbered(menu, PICK_ROW, i);
        list->describe(view->state, i, &pick->label);
    }
    if (end < view->list_count)
        row_add(&add_pick(menu, PICK_PAGE, end)->label, STYLE_PLAIN,
                _("next rows (from %zu of %zu)"), end + 1, view->list_count);
    if (first > 0)
        row_add(&add_pick(menu, PICK_PAGE, first - ROWS_A_PAGE)->label, STYLE_PLAIN,
                _("previous rows"));
}

/* Going back or out is always 0. */
static void add_actions(struct menu *menu, const struct view *view, bool leaving)
{
    int32_t way_out = view_find_action(view, PRESS_ESCAPE) ? PRESS_ESCAPE : 'q';
    for (size_t i = 0; i < view->action_count; i++) {
        const struct action *action = &view->actions[i];
        if ((action->key == way_out) != leaving)
            continue;
        if (!action->label) {
            add_unnumbered(menu, PICK_ACTION, i)->key = action->key;
            continue;
        }
        struct pick *pick = add_pick(menu, PICK_ACTION, i);
        pick->number = leaving ? 0 : pick->number;
        pick->key = action->key;
        row_add(&pick->label, STYLE_PLAIN, "%s", action->label);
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
        row_add(&add_pick(&menu, PICK_FIELD, i)->label, STYLE_PLAIN, _("change: %s"), part->label);
    if (view->qr.size > 0 && locale_is_unicode())
        row_add(&add_pick(&menu, PICK_QR, 0)->label, STYLE_PLAIN, _("draw the QR code"));
    add_actions(&menu, view, true);
    return menu;
}

const struct pick *menu_find(const struct menu *menu, const char *answer)
{
    int64_t number;
    bool is_number = text_to_int(answer, INT32_MAX, &number);
    for (size_t i = 0; i < menu->count; i++) {
        const struct pick *pick = &menu->picks[i];
        if (is_number ? pick->number == number : strlen(answer) == 1 && pick->key == answer[0])
            return pick;
    }
    return NULL;
}

static void draw_qr(const struct qr *qr)
{
    SCOPED(buf) blocks = {0};
    qr_add_blocks(&blocks, qr);
    terminal_write(buf_text(&blocks));
}

void pick_take(const struct view *view, const struct pick *pick)
{
    if (pick->kind == PICK_ROW || pick->kind == PICK_PAGE)
        view->list->selected = pick->index;
    if (pick->kind == PICK_ROW)
        view->list->choose(view->state, pick->index);
    else if (pick->kind == PICK_ACTION)
        view->actions[pick->index].run(view->actions[pick->index].argument);
    else if (pick->kind == PICK_QR)
        draw_qr(&view->qr);
}
