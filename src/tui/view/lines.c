#include "tui/view/lines.h"

#include "base/memory.h"
#include "base/text.h"
#include "tui/term/glyphs.h"

enum {
    GAP = 2 /* between columns */
};

void lines_clear(struct lines *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        row_clear(&lines->items[i]);
    free(lines->items);
    *lines = (struct lines){0};
}

struct row *lines_add(struct lines *lines, size_t indent)
{
    struct row line = {0};
    line_pad(&line, indent, STYLE_PLAIN);
    ARRAY_PUSH(lines->items, lines->count, line);
    return &lines->items[lines->count - 1];
}

void lines_append(struct lines *lines, struct lines *more)
{
    for (size_t i = 0; i < more->count; i++)
        ARRAY_PUSH(lines->items, lines->count, more->items[i]);
    more->count = 0;
}

size_t line_width(const struct row *line)
{
    size_t width = 0;
    for (size_t i = 0; i < line->count; i++)
        width += text_width(line->spans[i].text);
    return width;
}

void line_pad(struct row *line, size_t width, enum style style)
{
    size_t used = line_width(line);
    if (used < width)
        row_add(line, style, "%*s", (int)(width - used), "");
}

static void add_column(struct row *part, const struct span *span)
{
    size_t width = (size_t)abs(span->width);
    size_t end = line_width(part) + width;
    if (span->width > 0)
        line_pad(part, end - min_size(text_width(span->text), width), STYLE_PLAIN);
    AUTO_FREE char *text = glyphs_fitted(span->text, span->width > 0 ? SIZE_MAX : width);
    row_add(part, span->style, "%s", text);
    line_pad(part, max_size(end, line_width(part)) + GAP, STYLE_PLAIN);
}

/* The left or the right part of a row, with its columns filled out. */
static struct row part_of(const struct row *row, bool at_right)
{
    struct row part = {0};
    for (size_t i = 0; i < row->count; i++) {
        const struct span *span = &row->spans[i];
        if (span->at_right != at_right)
            continue;
        if (span->width)
            add_column(&part, span);
        else
            row_add(&part, span->style, "%s", span->text);
    }
    return part;
}

static void add_fitted(struct row *line, const struct row *part, size_t width)
{
    size_t used = line_width(line);
    for (size_t i = 0; i < part->count && used < width; i++) {
        const char *text = part->spans[i].text;
        if (!text[strspn(text, " ")]) {
            line_pad(line, min_size(used + strlen(text), width), part->spans[i].style);
        } else {
            AUTO_FREE char *fitted = glyphs_fitted(text, width - used);
            row_add(line, part->spans[i].style, "%s", fitted);
        }
        used += text_width(text);
    }
}

/* False if it doesn't fit. */
static bool add_at_right(struct row *line, const struct row *right, size_t width)
{
    if (right->count == 0)
        return true;
    if (line_width(line) + GAP + line_width(right) > width)
        return false;
    line_pad(line, width - line_width(right), STYLE_PLAIN);
    add_fitted(line, right, width);
    return true;
}

void line_add_cut(struct row *line, const struct row *row, size_t width)
{
    SCOPED(row) left = part_of(row, false);
    SCOPED(row) right = part_of(row, true);
    add_fitted(line, &left, width);
    add_at_right(line, &right, width);
}

/* How many bytes of a text fill at most `room` columns. */
static size_t bytes_within(const char *text, size_t room)
{
    const char *cursor = text;
    for (size_t used = 0; *cursor;) {
        const char *start = cursor;
        used += glyphs_width(text_next(&cursor));
        if (used > room)
            return (size_t)(start - text);
    }
    return (size_t)(cursor - text);
}

/* Where the last " ·" within `length` ends, or 0. */
static size_t last_clause_end(const char *text, size_t length)
{
    static const char dot[] = " ·";
    size_t end = 0;
    for (const char *at = text; (at = strstr(at, dot)) && at + strlen(dot) <= text + length; at++)
        end = (size_t)(at - text) + strlen(dot);
    return end;
}

/* The same in whole clauses or words, unless a fresh line is too short for one word. */
static size_t words_within(const char *text, size_t room, bool fresh)
{
    size_t most = bytes_within(text, room);
    size_t length = most;
    while (text[most] && length > 0 && text[length] != ' ')
        length--;
    size_t clause = text[most] ? last_clause_end(text, length) : 0;
    if (2 * clause > most)
        return clause;
    return length == 0 && fresh ? most : length;
}

static void wrap_span(struct lines *lines, const struct span *span, size_t indent, size_t width)
{
    for (const char *text = span->text; *text;) {
        struct row *line = &lines->items[lines->count - 1];
        size_t used = min_size(line_width(line), width);
        bool fresh = used <= indent;
        size_t length = words_within(text, width - used, fresh);
        if (length == 0 && fresh)
            return;
        row_add(line, span->style, "%.*s", (int)length, text);
        text += length;
        text += strspn(text, " ");
        if (*text)
            lines_add(lines, indent);
    }
}

static void wrap_part(struct lines *lines, const struct row *part, size_t indent, size_t width)
{
    for (size_t i = 0; i < part->count; i++)
        wrap_span(lines, &part->spans[i], indent, width);
}

void lines_wrap(struct lines *lines, const struct row *row, size_t indent, size_t width)
{
    SCOPED(row) left = part_of(row, false);
    SCOPED(row) right = part_of(row, true);
    wrap_part(lines, &left, indent, width);
    if (add_at_right(&lines->items[lines->count - 1], &right, width) ||
        right.spans[0].style == STYLE_ORNAMENT)
        return;
    lines_add(lines, indent);
    wrap_part(lines, &right, indent, width);
}
