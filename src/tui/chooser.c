#include "tui/chooser.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "tui/screen.h"

enum {
    LABEL_WIDTH = -20
};

struct choosing {
    const struct chooser *chooser;
    struct list list;
};

/* The choice with this index among those that apply, or NULL. */
static const struct choice *choice_at(const struct choosing *choosing, size_t index)
{
    for (size_t i = 0; i < choosing->chooser->count; i++) {
        const struct choice *choice = &choosing->chooser->choices[i];
        if ((!choice->applies || choice->applies()) && index-- == 0)
            return choice;
    }
    return NULL;
}

static void describe_choice(void *state, size_t index, struct row *row)
{
    const struct choice *choice = choice_at(state, index);
    row_column(row, -1, STYLE_KEY, "%c", choice->key);
    row_column(row, LABEL_WIDTH, STYLE_PLAIN, "%s", _(choice->label));
    row_add(row, STYLE_QUIET, "%s", _(choice->purpose));
}

static void open_choice(void *argument)
{
    const struct choice *choice = argument;
    choice->open();
}

static void choose(void *state, size_t index)
{
    choice_at(state, index)->open();
}

static void describe(void *state, struct view *view)
{
    struct choosing *choosing = state;
    choosing->chooser->introduce(view);
    view_gap(view);
    size_t count = 0;
    for (const struct choice *choice; (choice = choice_at(choosing, count)); count++)
        view_action_on(view, choice->key, NULL, open_choice, (void *)choice);
    view_list(view, &choosing->list, count);
}

void chooser_open(const struct chooser *chooser)
{
    static const struct screen_type type = {.describe = describe, .free = free};
    struct choosing *choosing = xcalloc(1, sizeof *choosing);
    choosing->chooser = chooser;
    choosing->list =
        (struct list){.describe = describe_choice, .choose = choose, .verb = _("open")};
    screen_open(&type, choosing);
}
