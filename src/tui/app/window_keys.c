#include "tui/app/window_keys.h"

#include "base/i18n.h"
#include "tui/app/screen.h"
#include "tui/app/stack.h"

enum {
    WHEEL_STEP = 3,
    FAR = INT32_MAX
};

static bool run_action(const struct view *view, int32_t key)
{
    const struct action *action = view_find_action(view, key);
    if (action)
        action->run(action->argument);
    return action != NULL;
}

/* False if the field has no use for the key. */
static bool edit(const struct view *view, struct field *field, struct press press)
{
    enum edit result = stack_edit(field, press);
    if (result != EDIT_IGNORED) {
        view->place->follows = true;
        view->place->follows_list = false;
    }
    return result != EDIT_IGNORED;
}

static void paste(const struct view *view, struct press press)
{
    const struct part *focused = view_find_field(view, view->place->focus);
    if (focused)
        edit(view, focused->field, press);
    else
        screen_notice(STYLE_WARNING, _("There is nowhere to paste here, so nothing was done."));
}

/* How far down a key goes, or 0. */
static int64_t distance_of(int32_t code, size_t step)
{
    switch (code) {
    case PRESS_DOWN:
    case PRESS_CONTROL('n'):
    case 'j':
        return 1;
    case PRESS_UP:
    case PRESS_CONTROL('p'):
    case 'k':
        return -1;
    case PRESS_WHEEL_DOWN:
        return WHEEL_STEP;
    case PRESS_WHEEL_UP:
        return -WHEEL_STEP;
    case PRESS_PAGE_DOWN:
    case PRESS_CONTROL('f'):
    case PRESS_CONTROL('d'):
    case ' ':
        return (int64_t)step;
    case PRESS_PAGE_UP:
    case PRESS_CONTROL('b'):
    case PRESS_CONTROL('u'):
        return -(int64_t)step;
    case PRESS_END:
    case 'G':
        return FAR;
    case PRESS_HOME:
    case 'g':
        return -FAR;
    default:
        return 0;
    }
}

static size_t moved(size_t from, int64_t distance)
{
    return (size_t)max_int64((int64_t)from + distance, 0);
}

/* A list moves until its end, and then the page does. */
static void move(const struct view *view, int64_t distance)
{
    struct place *place = view->place;
    if (view->list_count > 0) {
        size_t before = view->list->selected;
        view->list->selected = min_size(moved(before, distance), view->list_count - 1);
        place->follows = place->follows_list = view->list->selected != before;
        if (place->follows)
            return;
    }
    place->follows = false;
    place->scroll = moved(place->scroll, distance);
}

static bool move_focus(const struct view *view, int32_t code)
{
    bool arrows_are_free = view->list_count == 0;
    bool onward =
        code == PRESS_TAB || code == PRESS_ENTER || (code == PRESS_DOWN && arrows_are_free);
    bool back = code == PRESS_BACK_TAB || (code == PRESS_UP && arrows_are_free);
    size_t target = back ? view->place->focus - 1 : view->place->focus + 1;
    if (code == PRESS_TAB && !view_find_field(view, target))
        target = 0;
    const struct part *next = view_find_field(view, target);
    while (code == PRESS_ENTER && next && next->field->is_optional)
        next = view_find_field(view, ++target);
    if (!(onward || back) || !next)
        return false;
    *view->place = (struct place){.focus = target, .scroll = view->place->scroll, .follows = true};
    return true;
}

static bool complete(struct field *field, int32_t code)
{
    SCOPED(buf) choices = {0};
    if (code != PRESS_TAB || !field->is_path || !field_complete_path(field, &choices))
        return false;
    if (choices.length > 0)
        screen_notice(STYLE_PLAIN, "%s", buf_text(&choices));
    return true;
}

static bool choose(const struct view *view, int32_t code)
{
    if (code != PRESS_ENTER || view->list_count == 0 || !view->list->choose)
        return false;
    view->list->choose(view->state, view->list->selected);
    return true;
}

/* To the next field, to a row that was searched for, or wherever the screen says that it does. */
static bool move_on(const struct view *view)
{
    if (!view_find_field(view, view->place->focus))
        return false;
    if (move_focus(view, PRESS_ENTER))
        return true;
    const struct action *action = view_find_action(view, PRESS_ENTER);
    if (!action)
        return choose(view, PRESS_ENTER) || view->list;
    return action->only_moves_on && run_action(view, PRESS_ENTER);
}

bool window_press(const struct view *view, struct press press, size_t step)
{
    if (press.may_be_typed && move_on(view))
        return true;
    if (press.pasted) {
        paste(view, press);
        return false;
    }
    const struct part *focused = view_find_field(view, view->place->focus);
    if (focused && (complete(focused->field, press.code) || move_focus(view, press.code) ||
                    edit(view, focused->field, press)))
        return true;
    if (run_action(view, press.code) || choose(view, press.code))
        return true;
    int64_t distance = distance_of(press.code, step);
    if (distance != 0)
        move(view, distance);
    else if (press.code == 'q' && !view->is_busy)
        run_action(view, PRESS_ESCAPE);
    return true;
}
