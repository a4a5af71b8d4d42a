#include "tui/view/view.h"

#include "base/memory.h"
#include "tui/term/glyphs.h"
#include "tui/view/view_parts.h"

enum {
    MARGIN = 2,
    MARGINS_FROM_WIDTH = 40,
    TALL_FROM_HEIGHT = 32,
    BESIDE_FROM_WIDTH = 120,
    BESIDE_PERCENT = 44,
    BESIDE_WIDTH_MAX = 100,
    BAR_WIDTH_MAX = 6
};

static void clear_column(struct view *view)
{
    row_clear(&view->header);
    row_clear(&view->banner);
    row_clear(&view->status);
    row_clear(&view->notice);
    for (size_t i = 0; i < view->part_count; i++) {
        free(view->parts[i]->label);
        row_clear(&view->parts[i]->row);
        free(view->parts[i]);
    }
    free(view->parts);
    for (size_t i = 0; i < view->action_count; i++)
        free(view->actions[i].label);
    free(view->actions);
    qr_clear(&view->qr);
}

void view_clear(struct view *view)
{
    if (view->beside)
        clear_column(view->beside);
    free(view->beside);
    clear_column(view);
    *view = (struct view){0};
}

static struct part *add_part(struct view *view, enum part_kind kind, const char *label)
{
    struct part *part = xcalloc(1, sizeof *part);
    part->kind = kind;
    part->label = label ? glyphs_adapted(label) : NULL;
    ARRAY_PUSH(view->parts, view->part_count, part);
    return part;
}

void view_title(struct view *view, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    row_add_listed(&add_part(view, PART_TEXT, NULL)->row, STYLE_STRONG, format, arguments);
    va_end(arguments);
    view_gap(view);
}

void view_gap(struct view *view)
{
    const struct part *last = view->part_count > 0 ? view->parts[view->part_count - 1] : NULL;
    if (last && (last->kind != PART_TEXT || last->row.count > 0))
        add_part(view, PART_TEXT, NULL);
}

struct row *view_text(struct view *view, enum style style, const char *format, ...)
{
    struct row *row = &add_part(view, PART_TEXT, NULL)->row;
    va_list arguments;
    va_start(arguments, format);
    row_add_listed(row, style, format, arguments);
    va_end(arguments);
    return row;
}

struct row *view_pair(struct view *view, const char *label, enum style style, const char *format,
                      ...)
{
    struct row *row = &add_part(view, PART_TEXT, label)->row;
    va_list arguments;
    va_start(arguments, format);
    row_add_listed(row, style, format, arguments);
    va_end(arguments);
    return row;
}

struct row *view_row(struct view *view)
{
    return &add_part(view, PART_TABLE_ROW, NULL)->row;
}

void view_error(struct view *view, const struct error *error)
{
    if (error->code == ERROR_NONE)
        return;
    view_gap(view);
    view_text(view, STYLE_BAD, "%s", error->message);
}

void view_phrases(struct view *view, enum style style, struct phrases phrases)
{
    for (size_t i = 0; i < phrases.count; i++)
        view_text(view, style, "%s", phrases.lines[i].text);
}

struct row *view_status(struct view *view)
{
    return &view->status;
}

struct view *view_beside(struct view *view)
{
    if (view->beside || view->is_beside || view->is_plain || view->width < BESIDE_FROM_WIDTH)
        return view->beside;
    view->beside = xmalloc(sizeof *view->beside);
    *view->beside = (struct view){
        .width = min_size(view->width * BESIDE_PERCENT / 100, BESIDE_WIDTH_MAX),
        .height = view->height,
        .state = view->state,
        .is_beside = true,
    };
    return view->beside;
}

/* A bar is counted in halves of a line, and shows at least one unless its value is 0. */
void view_chart(struct view *view, const int64_t *values, size_t count, size_t height)
{
    size_t bar = max_size(min_size(view_width(view) / max_size(count, 1), BAR_WIDTH_MAX), 1);
    int64_t lowest = 0;
    int64_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        lowest = min_int64(lowest, values[i]);
        highest = max_int64(highest, values[i]);
    }
    int64_t step = (highest - lowest) / (2 * (int64_t)height - 1) + 1;
    int64_t top = (highest + step - 1) / step;
    for (size_t y = 0; y < height; y++, top -= 2) {
        SCOPED(buf) line = {0};
        for (size_t x = 0; x < count * bar; x++) {
            bool is_gap = bar > 2 && x % bar == bar - 1;
            int64_t value = is_gap ? 0 : values[x / bar];
            bool upper = top > 0 ? value > (top - 1) * step : value < top * step;
            bool lower = top > 1 ? value > (top - 2) * step : value < (top - 1) * step;
            const char *ascii = upper || lower ? "#" : " ";
            buf_add_text(&line, locale_is_unicode() ? glyphs_half_blocks(upper, lower) : ascii);
        }
        row_add(view_row(view), STYLE_ORNAMENT, "%s", buf_text(&line));
    }
}

void view_bare(struct view *view)
{
    view->is_bare = true;
}

size_t list_selection(const struct list *list, size_t count)
{
    return min_size(list->selected, max_size(count, 1) - 1);
}

void view_large(struct view *view, enum style style, const char *text)
{
    row_add(&add_part(view, PART_LARGE, NULL)->row, style, "%s", text);
}

void view_qr(struct view *view, const struct qr *qr)
{
    add_part(view, PART_QR, NULL);
    qr_clear(&view->qr);
    view->qr = qr_copy(qr);
}

void view_link(struct view *view, const char *link)
{
    row_add(&add_part(view, PART_LINK, NULL)->row, STYLE_PLAIN, "%s", link);
}

void view_field(struct view *view, const char *label, struct field *field)
{
    add_part(view, PART_FIELD, label)->field = field;
}

void view_list(struct view *view, struct list *list, size_t count)
{
    add_part(view, PART_LIST, NULL);
    view->list = list;
    view->list_count = count;
    list->selected = list_selection(list, count);
}

void view_action(struct view *view, int32_t key, const char *label, action_fn *run)
{
    view_action_on(view, key, label, run, view->state);
}

void view_onward(struct view *view, const char *label, action_fn *run)
{
    view_action(view, PRESS_ENTER, label, run);
    view->actions[view->action_count - 1].only_moves_on = true;
}

void view_action_on(struct view *view, int32_t key, const char *label, action_fn *run,
                    void *argument)
{
    struct action action = {.key = key,
                            .label = label ? glyphs_adapted(label) : NULL,
                            .run = run,
                            .argument = argument};
    ARRAY_PUSH(view->actions, view->action_count, action);
}

void view_tick(struct view *view, int64_t ms)
{
    view->tick_ms = max_int64(view->tick_ms ? min_int64(view->tick_ms, ms) : ms, 1);
}

void view_uses_key(struct view *view)
{
    view->uses_key = true;
}

void view_hold_script(struct view *view)
{
    view->holds_script = true;
}

bool view_is_plain(const struct view *view)
{
    return view->is_plain;
}

size_t view_margin(const struct view *view)
{
    return view->width >= MARGINS_FROM_WIDTH ? MARGIN : 0;
}

size_t view_width(const struct view *view)
{
    return view->width - (view->beside ? view->beside->width + 1 : 0) - 2 * view_margin(view);
}

bool view_is_tall(const struct view *view)
{
    return view->height >= TALL_FROM_HEIGHT;
}

const struct action *view_find_action(const struct view *view, int32_t key)
{
    for (size_t i = 0; key != PRESS_NONE && i < view->action_count; i++)
        if (view->actions[i].key == key)
            return &view->actions[i];
    return NULL;
}

const struct part *view_find_field(const struct view *view, size_t index)
{
    for (size_t i = 0; i < view->part_count; i++)
        if (view->parts[i]->kind == PART_FIELD && index-- == 0)
            return view->parts[i];
    return NULL;
}
