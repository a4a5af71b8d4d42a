#include "tui/view/page.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "tui/term/glyphs.h"

enum {
    ROOMY_HEIGHT = 12, /* below it the frame shrinks to a line at each end */
    STATUS_HEIGHT = 8, /* and below this the status goes too */
    KEY_GAP = 3,
};

/* What stands above and below the body. */
struct page_frame {
    const struct view *view;
    bool is_tight;
    struct lines above;
    struct lines below;
};

static void page_frame_clear(struct page_frame *frame)
{
    lines_clear(&frame->above);
    lines_clear(&frame->below);
}

void page_clear(struct page *page)
{
    lines_clear(&page->lines);
}

static size_t less(size_t from, size_t taken)
{
    return from - min_size(from, taken);
}

static void add_edge_row(const struct page_frame *frame, struct lines *lines, const struct row *row)
{
    size_t inset = view_margin(frame->view) / 2;
    struct row *line = lines_add(lines, inset);
    if (frame->is_tight)
        line_add_cut(line, row, frame->view->width - inset);
    else
        lines_wrap(lines, row, inset, frame->view->width - inset);
}

static void add_banner(struct page_frame *frame)
{
    size_t first = frame->above.count;
    add_edge_row(frame, &frame->above, &frame->view->banner);
    for (size_t i = first; i < frame->above.count; i++) {
        struct row *line = &frame->above.items[i];
        line_pad(line, frame->view->width, STYLE_PLAIN);
        for (size_t j = 0; j < line->count; j++)
            line->spans[j].style = STYLE_BANNER;
    }
}

/* A rule that ends in `note`, unless that is empty. */
static void set_rule(struct row *line, size_t width, const char *note)
{
    SCOPED(row) end = {0};
    if (note[0])
        row_add(&end, STYLE_QUIET, " %s ──", note);
    AUTO_FREE char *rule = glyphs_repeated("─", less(width, line_width(&end)));
    row_clear(line);
    row_add(line, STYLE_QUIET, "%s", rule);
    line_add_cut(line, &end, width);
}

static void add_key(struct page_frame *frame, int32_t key, const char *label, size_t gap)
{
    AUTO_FREE char *name = press_name(key);
    SCOPED(row) row = {0};
    row_add(&row, STYLE_KEY, "%s", name);
    row_add(&row, STYLE_PLAIN, " %s", label);
    size_t inset = view_margin(frame->view) / 2;
    struct row *line = &frame->below.items[frame->below.count - 1];
    size_t used = line_width(line);
    if (used > inset && used + gap + line_width(&row) <= frame->view->width)
        line_pad(line, used + gap, STYLE_PLAIN);
    else if (used > inset && frame->is_tight)
        return;
    else if (used > inset)
        line = lines_add(&frame->below, inset);
    line_add_cut(line, &row, frame->view->width);
}

static void add_keys_apart(struct page_frame *frame, size_t gap)
{
    const struct view *view = frame->view;
    lines_add(&frame->below, view_margin(view) / 2);
    if (view->list_count > 0 && view->list->verb && !view_find_action(view, PRESS_ENTER))
        add_key(frame, PRESS_ENTER, view->list->verb, gap);
    for (size_t i = 0; i < view->action_count; i++)
        if (view->actions[i].label && view->actions[i].key != PRESS_NONE)
            add_key(frame, view->actions[i].key, view->actions[i].label, gap);
}

/* They move closer together before they take a second line. */
static void add_keys(struct page_frame *frame)
{
    SCOPED(page_frame) trial = {.view = frame->view};
    add_keys_apart(&trial, KEY_GAP);
    add_keys_apart(frame, trial.below.count > 1 ? KEY_GAP - 1 : KEY_GAP);
}

/* A notice takes the place of the status, but for what that has at its right. */
static void add_notice(struct page_frame *frame)
{
    const struct view *view = frame->view;
    SCOPED(row) row = {0};
    row_add(&row, view->notice.spans[0].style, "%s", view->notice.spans[0].text);
    for (size_t i = 0; i < view->status.count; i++)
        if (view->status.spans[i].at_right)
            row_right(&row, view->status.spans[i].style, "%s", view->status.spans[i].text);
    add_edge_row(frame, &frame->below, &row);
}

static struct page_frame frame_lay_out(const struct view *view, bool is_tight)
{
    struct page_frame frame = {.view = view, .is_tight = is_tight};
    bool has_banner = view->banner.count > 0;
    bool is_bare = view->is_bare && is_tight;
    if (!is_bare && (!has_banner || view->height >= STATUS_HEIGHT))
        add_edge_row(&frame, &frame.above, &view->header);
    if (has_banner)
        add_banner(&frame);
    else if (!is_tight)
        set_rule(lines_add(&frame.above, 0), view->width, "");
    if (!is_tight)
        lines_add(&frame.below, 0);
    if (view->notice.count > 0)
        add_notice(&frame);
    else if (!is_bare && view->status.count > 0 && view->height >= STATUS_HEIGHT)
        add_edge_row(&frame, &frame.below, &view->status);
    add_keys(&frame);
    return frame;
}

static size_t frame_leaves(const struct page_frame *frame)
{
    return less(frame->view->height, frame->above.count + frame->below.count);
}

size_t view_qr_room(const struct view *view)
{
    size_t frame = tight_frame_height(view);
    return qr_size_within(
        (struct extent){less(view->width, BESIDE_QR_MIN), less(view->height, frame)});
}

/* The frame gives up its rules and extra lines where the body needs them. */
static struct page_frame choose_frame(const struct view *view, size_t body_needs)
{
    struct page_frame frame = frame_lay_out(view, view->height < ROOMY_HEIGHT);
    if (frame_leaves(&frame) >= max_size(body_needs, view->height / 3))
        return frame;
    page_frame_clear(&frame);
    return frame_lay_out(view, true);
}

static size_t settle_scroll(struct place *place, const struct body *body, size_t height)
{
    size_t anchor = body->cursor_line != NOWHERE ? body->cursor_line : body->selected_line;
    if (body->selected_line != NOWHERE && place->follows_list)
        anchor = body->selected_line;
    if (place->follows && anchor != NOWHERE)
        place->scroll = max_size(min_size(place->scroll, anchor), less(anchor + 1, height));
    place->scroll = min_size(place->scroll, less(body->lines.count, height));
    return place->scroll;
}

/* Where a line of the body is in the window, if it and `count` in all are in sight. */
static size_t window_line(size_t line, size_t count, size_t scroll, size_t top, size_t height)
{
    bool in_sight = line != NOWHERE && line >= scroll && line + count <= scroll + height;
    return in_sight ? top + line - scroll : NOWHERE;
}

static void add_body(struct page *page, const struct view *view, struct body *body, size_t height)
{
    size_t top = page->lines.count;
    size_t scroll = settle_scroll(view->place, body, height);
    for (size_t i = scroll; i < scroll + height; i++) {
        struct row *line = lines_add(&page->lines, 0);
        if (i < body->lines.count)
            line_add_cut(line, &body->lines.items[i], view->width);
    }
    size_t link_lines = body->link ? (text_width(body->link) + view->width - 1) / view->width : 0;
    page->cursor_line = window_line(body->cursor_line, 1, scroll, top, height);
    page->cursor_column = body->cursor_column;
    page->link_line = window_line(body->link_line, link_lines, scroll, top, height);
    page->link = body->link;
    page->step = max_size(view->list_count > 0 ? body->list_height : less(height, 1), 1);
    page->scrolls = body->lines.count > height || view->list_count > body->list_height;
}

static void add_qr_beside(struct page *page, const struct qr *qr, size_t top, size_t column)
{
    for (size_t y = 0; y < qr_extent(qr).height && top + y < page->lines.count; y++) {
        line_pad(&page->lines.items[top + y], column, STYLE_PLAIN);
        qr_add_line(&page->lines.items[top + y], qr, y);
    }
}

static void add_second_column(struct page *page, const struct view *column, size_t top,
                              struct extent first)
{
    struct extent room = {column->width, first.height};
    SCOPED(body) body = body_lay_out(column, room, column->qr.size > 0 ? &column->qr : NULL);
    for (size_t y = 0; y < room.height; y++) {
        struct row *line = &page->lines.items[top + y];
        line_pad(line, first.width, STYLE_PLAIN);
        row_add(line, STYLE_QUIET, "%s", locale_is_unicode() ? "│" : "|");
        if (y < body.lines.count)
            line_add_cut(line, &body.lines.items[y], first.width + 1 + room.width);
    }
}

/* Says what is out of sight. */
static char *scroll_note(const struct view *view, const struct body *body, size_t height)
{
    if (view->place->scroll + height < body->lines.count)
        return xstrdup(_("more ↓"));
    if (view->list_count > body->list_height)
        return xasprintf(_("%zu of %zu"), view->list->selected + 1, view->list_count);
    return xstrdup(view->place->scroll > 0 ? _("more ↑") : "");
}

struct page page_lay_out(const struct view *view)
{
    const struct qr *qr = view->qr.size > 0 ? &view->qr : NULL;
    bool is_beside = qr && !view->beside && qr->size <= view_qr_room(view);
    struct extent beside = is_beside ? qr_extent(qr) : (struct extent){0};
    if (view->beside)
        beside.width = view->beside->width + 1;
    SCOPED(page_frame) frame = choose_frame(view, beside.height);
    struct extent room = {view->width - beside.width, frame_leaves(&frame)};
    SCOPED(body) body = body_lay_out(view, room, is_beside ? NULL : qr);

    struct page page = {0};
    lines_append(&page.lines, &frame.above);
    size_t top = page.lines.count;
    add_body(&page, view, &body, room.height);
    if (is_beside)
        add_qr_beside(&page, qr, top, room.width);
    if (view->beside)
        add_second_column(&page, view->beside, top, room);
    if (!frame.is_tight) {
        AUTO_FREE char *note = scroll_note(view, &body, room.height);
        set_rule(&frame.below.items[0], view->width, note);
    }
    lines_append(&page.lines, &frame.below);
    return page;
}
