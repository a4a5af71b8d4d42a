#include "tui/view/body.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "tui/term/glyphs.h"
#include "tui/view/large.h"

enum {
    LABEL_GAP = 3,
    PROSE_WIDTH_MAX = 110, /* longer lines are hard to read */
    VALUE_WIDTH_MIN = 20,
    FIELD_WIDTH = 24, /* underlined, however little is typed */
    ORNAMENT_HEIGHT_MAX = 5,
    LIST_HEIGHT_MIN = 3,
    TIGHT_FRAME = 3, /* header, status and keys */
    QR_MARGIN = 2,
    QR_MARGINS = 2 * QR_MARGIN,
};

struct layout {
    const struct view *view;
    struct body *body;
    struct extent room;
    const struct qr *qr;
    size_t left;   /* where text starts */
    size_t right;  /* and ends */
    size_t values; /* where it starts after a label */
    size_t large_height;
};

/* A module is half a cell where there are half blocks, and else two cells side by side. */
struct extent qr_extent(const struct qr *qr)
{
    size_t size = qr->size + QR_MARGINS;
    if (locale_is_unicode())
        return (struct extent){size, (size + 1) / 2};
    return (struct extent){2 * size, size};
}

size_t qr_size_within(struct extent room)
{
    size_t size = min_size(room.width, 2 * room.height) / (locale_is_unicode() ? 1 : 2);
    return size - min_size(size, QR_MARGINS);
}

void qr_add_line(struct row *line, const struct qr *qr, size_t y)
{
    SCOPED(buf) blocks = {0};
    for (size_t x = 0; x < qr->size + QR_MARGINS; x++) {
        if (locale_is_unicode())
            buf_add_text(&blocks, glyphs_half_blocks(qr_is_dark(qr, QR_MARGIN, x, 2 * y),
                                                     qr_is_dark(qr, QR_MARGIN, x, 2 * y + 1)));
        else
            row_add(line, qr_is_dark(qr, QR_MARGIN, x, y) ? STYLE_INK : STYLE_PAPER, "  ");
    }
    row_add(line, STYLE_PAPER, "%s", buf_text(&blocks));
}

void body_clear(struct body *body)
{
    lines_clear(&body->lines);
}

size_t tight_frame_height(const struct view *view)
{
    return (view->is_bare ? 1 : TIGHT_FRAME) + (size_t)(view->banner.count > 0);
}

static struct row *last_line(const struct layout *layout)
{
    return &layout->body->lines.items[layout->body->lines.count - 1];
}

static size_t prose_end(const struct layout *layout)
{
    return min_size(layout->right, PROSE_WIDTH_MAX);
}

/* In a narrow window there is no column, and a value follows its label like any word. */
static size_t values_column(const struct layout *layout)
{
    size_t widest = 0;
    for (size_t i = 0; i < layout->view->part_count; i++)
        if (layout->view->parts[i]->label)
            widest = max_size(widest, text_width(layout->view->parts[i]->label));
    size_t column = layout->left + widest + LABEL_GAP;
    return column + VALUE_WIDTH_MIN <= layout->right ? column : layout->left;
}

/* Starts the part's first line, and gives the indent of those that follow. */
static size_t add_label(struct layout *layout, const struct part *part, enum style style)
{
    struct row *line = lines_add(&layout->body->lines, layout->left);
    if (!part->label)
        return layout->left;
    if (part->label[0]) {
        AUTO_FREE char *label = glyphs_fitted(part->label, layout->right / 2);
        row_add(line, style, "%s ", label);
    }
    line_pad(line, layout->values, STYLE_PLAIN);
    return layout->values;
}

static void add_text(struct layout *layout, const struct part *part)
{
    size_t indent = add_label(layout, part, STYLE_QUIET);
    const struct row *row = &part->row;
    bool has_right = row->count > 0 && row->spans[row->count - 1].at_right;
    lines_wrap(&layout->body->lines, row, indent, has_right ? layout->right : prose_end(layout));
}

/* Of a text that is too long or too foreign, the part before " · " may yet be large. */
static void add_large(struct layout *layout, const struct part *part)
{
    struct span span = part->row.spans[0];
    bool is_ornament = span.style == STYLE_ORNAMENT;
    size_t height = min_size(layout->large_height, is_ornament ? ORNAMENT_HEIGHT_MAX : SIZE_MAX);
    AUTO_FREE char *dot = glyphs_adapted(" · ");
    const char *end = strstr(span.text, dot);
    AUTO_FREE char *first = xstrndup(span.text, end ? (size_t)(end - span.text) : 0);
    if (!large_add(&layout->body->lines, &span, layout->left, layout->right, height)) {
        span.text = first;
        large_add(&layout->body->lines, &span, layout->left, layout->right, height);
    }
    if (!is_ornament)
        add_text(layout, part);
}

static void add_field(struct layout *layout, const struct part *part)
{
    bool has_focus = part == view_find_field(layout->view, layout->view->place->focus);
    add_label(layout, part, has_focus ? STYLE_STRONG : STYLE_QUIET);
    struct row *line = last_line(layout);
    size_t start = line_width(line);
    size_t end = max_size(prose_end(layout), start + 1);
    size_t cursor;
    AUTO_FREE char *shown = field_shown(part->field, end - start, &cursor);
    row_add(line, has_focus ? STYLE_TYPED : STYLE_PLAIN, "%s", shown);
    bool has_hint = !shown[0] && part->field->hint;
    if (has_hint) {
        SCOPED(row) hint = {0};
        row_add(&hint, STYLE_QUIET, "%s", part->field->hint);
        line_add_cut(line, &hint, end);
    }
    if (has_focus) {
        line_pad(line, has_hint ? 0 : min_size(start + FIELD_WIDTH, end), STYLE_TYPED);
        if (layout->left > 0 && !layout->view->list)
            line->spans[0].text[0] = '>';
        layout->body->cursor_line = layout->body->lines.count - 1;
        layout->body->cursor_column = start + cursor;
    }
}

static void add_list_row(struct layout *layout, size_t index)
{
    const struct list *list = layout->view->list;
    bool is_selected = list->choose && index == list->selected;
    struct row *line = lines_add(&layout->body->lines, 0);
    if (is_selected && layout->left > 0)
        row_add(line, STYLE_PLAIN, ">");
    line_pad(line, layout->left, STYLE_PLAIN);
    SCOPED(row) row = {0};
    list->describe(layout->view->state, index, &row);
    line_add_cut(line, &row, layout->right);
    if (index == list->selected)
        layout->body->selected_line = layout->body->lines.count - 1;
    if (!is_selected || (list->is_aside && index == 0))
        return;
    line_pad(line, layout->room.width, STYLE_PLAIN);
    for (size_t i = 0; i < line->count; i++)
        line->spans[i].style = STYLE_SELECTED;
}

static void add_list(struct layout *layout)
{
    struct list *list = layout->view->list;
    size_t height = layout->body->list_height;
    if (height == 0)
        return;
    if (!list->choose || list->selected < list->top)
        list->top = list->selected;
    if (list->selected >= list->top + height)
        list->top = list->selected - height + 1;
    list->top = min_size(list->top, layout->view->list_count - height);
    if (!list->choose)
        list->selected = list->top;
    for (size_t i = 0; i < height; i++)
        add_list_row(layout, list->top + i);
}

static void add_link(struct layout *layout, const struct part *part)
{
    struct body *body = layout->body;
    if (layout->room.width == layout->view->width && !layout->view->is_beside) {
        body->link_line = body->lines.count;
        body->link = part->row.spans[0].text;
    }
    lines_add(&body->lines, 0);
    lines_wrap(&body->lines, &part->row, 0, layout->room.width);
}

static void add_qr(struct layout *layout)
{
    struct extent needed = qr_extent(layout->qr);
    if (needed.width <= layout->room.width && needed.height <= layout->room.height) {
        size_t indent = (layout->room.width - needed.width) / 2;
        for (size_t y = 0; y < needed.height; y++)
            qr_add_line(lines_add(&layout->body->lines, indent), layout->qr, y);
        return;
    }
    SCOPED(row) hint = {0};
    row_add(&hint, STYLE_WARNING,
            _("The QR code needs a window of %zu by %zu. Make it larger, or the font smaller."),
            max_size(needed.width + BESIDE_QR_MIN, layout->view->width),
            max_size(needed.height + tight_frame_height(layout->view), layout->view->height));
    lines_add(&layout->body->lines, layout->left);
    lines_wrap(&layout->body->lines, &hint, layout->left, prose_end(layout));
}

static void add_part(struct layout *layout, const struct part *part)
{
    switch (part->kind) {
    case PART_TEXT:
        add_text(layout, part);
        break;
    case PART_TABLE_ROW:
        line_add_cut(lines_add(&layout->body->lines, layout->left), &part->row, layout->right);
        break;
    case PART_LARGE:
        add_large(layout, part);
        break;
    case PART_QR:
        if (layout->qr)
            add_qr(layout);
        break;
    case PART_LINK:
        add_link(layout, part);
        break;
    case PART_FIELD:
        add_field(layout, part);
        break;
    case PART_LIST:
        add_list(layout);
        break;
    }
}

static struct body lay_out(struct layout layout, size_t list_height)
{
    struct body body = {.cursor_line = NOWHERE,
                        .selected_line = NOWHERE,
                        .link_line = NOWHERE,
                        .list_height = list_height};
    layout.body = &body;
    for (size_t i = 0; i < layout.view->part_count; i++)
        add_part(&layout, layout.view->parts[i]);
    return body;
}

static size_t count_large(const struct view *view)
{
    size_t count = 0;
    for (size_t i = 0; i < view->part_count; i++)
        count += view->parts[i]->kind == PART_LARGE;
    return count;
}

/* The text is laid out once by itself, to see what it leaves for a list and for large letters. */
struct body body_lay_out(const struct view *view, struct extent room, const struct qr *qr)
{
    struct layout layout = {.view = view, .room = room, .qr = qr, .left = view_margin(view)};
    layout.right = room.width - layout.left;
    layout.values = values_column(&layout);
    SCOPED(body) text = lay_out(layout, 0);
    size_t spare = room.height - min_size(text.lines.count, room.height);
    size_t larges = count_large(view);
    size_t for_large = larges == 0 ? 0 : spare / (view->list_count > 0 ? 2 : 1);
    layout.large_height = for_large / max_size(larges, 1);
    size_t for_list = max_size(spare - for_large, min_size(LIST_HEIGHT_MIN, room.height));
    return lay_out(layout, min_size(for_list, view->list_count));
}
