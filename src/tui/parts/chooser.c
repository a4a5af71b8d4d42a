#include "tui/parts/chooser.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "tui/app/screen.h"

struct choosing {
    const struct chooser *chooser;
    struct list list;
    size_t label_width;
    bool is_plain;
    const struct choice *shown[];
};

const struct choice *chooser_at(const struct chooser *chooser, size_t index)
{
    for (size_t i = 0; i < chooser->count; i++) {
        const struct choice *choice = &chooser->choices[i];
        if ((!choice->applies || choice->applies()) && index-- == 0)
            return choice;
    }
    return NULL;
}

static void open_choice(void *argument)
{
    const struct choice *choice = argument;
    choice->open();
}

void choice_offer(struct view *view, const struct choice *choice, bool is_announced)
{
    const char *label = is_announced ? _(choice->label) : NULL;
    view_action_on(view, choice->key, label, open_choice, (void *)choice);
}

static void describe_choice(void *state, size_t index, struct row *row)
{
    const struct choosing *choosing = state;
    const struct choice *choice = choosing->shown[index];
    if (!choosing->is_plain)
        row_column(row, -1, STYLE_KEY, "%c", choice->key);
    row_column(row, -(int)choosing->label_width, STYLE_PLAIN, "%s", _(choice->label));
    row_add(row, STYLE_QUIET, "%s", _(choice->purpose));
}

static void choose(void *state, size_t index)
{
    const struct choosing *choosing = state;
    choosing->shown[index]->open();
}

/* What applies may change at any moment, so a row is what it was when it was shown. */
static void describe(void *state, struct view *view)
{
    struct choosing *choosing = state;
    if (choosing->chooser->introduce)
        choosing->chooser->introduce(view);
    view_gap(view);
    choosing->is_plain = view_is_plain(view);
    size_t count = 0;
    for (const struct choice *choice; (choice = chooser_at(choosing->chooser, count)); count++) {
        choosing->shown[count] = choice;
        choosing->label_width = max_size(choosing->label_width, text_width(_(choice->label)));
        if (choice->key != 'j' && choice->key != 'k') /* which move, as in any list */
            choice_offer(view, choice, false);
    }
    view_list(view, &choosing->list, count);
}

void chooser_open(const struct chooser *chooser)
{
    static const struct screen_type type = {.describe = describe, .free = free};
    struct choosing *choosing =
        xcalloc(1, sizeof *choosing + chooser->count * sizeof *choosing->shown);
    choosing->chooser = chooser;
    choosing->list =
        (struct list){.describe = describe_choice, .choose = choose, .verb = _("open")};
    screen_open(&type, choosing);
}
