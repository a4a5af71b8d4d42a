#include "formats/csv_scan.h"

#include "base/buf.h"
#include "base/character.h"
#include "base/memory.h"
#include "base/text.h"

static void drop_cells(struct csv_scan *scan)
{
    while (scan->cell_count > 0)
        free(scan->cells[--scan->cell_count].text);
}

void csv_scan_clear(struct csv_scan *scan)
{
    drop_cells(scan);
    free(scan->cells);
}

/* Reads from after an opening quote to after its closing one. */
static void read_quoted(struct csv_scan *scan, struct buf *cell)
{
    for (;;) {
        size_t length = strcspn(scan->cursor, "\"");
        buf_add(cell, scan->cursor, length);
        scan->cursor += length;
        scan->unclosed = !*scan->cursor;
        if (scan->unclosed || *++scan->cursor != '"')
            return;
        buf_add_char(cell, *scan->cursor++);
    }
}

static void read_cell(struct csv_scan *scan)
{
    const char ends[] = {scan->separator, '\r', '\n', '\0'};
    SCOPED(buf) text = {0};
    struct csv_cell cell = {0};
    scan->cursor += strspn(scan->cursor, " ");
    if (*scan->cursor == '"') {
        scan->cursor++;
        read_quoted(scan, &text);
        const char *inside = buf_text(&text);
        bool opens_nothing = strchr(ends, inside[strspn(inside, " ")]);
        bool closes_nothing = !strchr(ends, scan->cursor[strspn(scan->cursor, " ")]);
        cell.may_be_two = strpbrk(inside, "\r\n") && strchr(inside, scan->separator) &&
                          (opens_nothing || closes_nothing);
    }
    size_t length = strcspn(scan->cursor, ends);
    buf_add(&text, scan->cursor, length);
    scan->cursor += length;
    const char *end = scan->cursor;
    cell.is_cut = length > 0 && is_digit(end[-1]) && *end == ',' && is_digit(end[1]);
    if (scan->cell_count == CSV_COLUMNS_MAX)
        return;
    cell.text = text_trimmed(buf_text(&text));
    ARRAY_PUSH(scan->cells, scan->cell_count, cell);
}

static const char *past_line_end(const char *cursor)
{
    cursor += *cursor == '\r';
    return cursor + (*cursor == '\n');
}

bool csv_next_row(struct csv_scan *scan)
{
    drop_cells(scan);
    if (!*scan->cursor)
        return false;
    scan->number++;
    for (read_cell(scan); *scan->cursor == scan->separator; read_cell(scan))
        scan->cursor++;
    scan->cursor = past_line_end(scan->cursor);
    return true;
}

const char *csv_cell(const struct csv_scan *scan, size_t column)
{
    return column < scan->cell_count ? scan->cells[column].text : "";
}

size_t csv_filled_width(const struct csv_scan *scan)
{
    size_t width = scan->cell_count;
    while (width > 0 && !scan->cells[width - 1].text[0])
        width--;
    return width;
}

char csv_stated_separator(const char **cursor)
{
    const char *line = *cursor + (**cursor == '"');
    if (strncasecmp(line, "sep=", strlen("sep=")) != 0)
        return 0;
    line += strlen("sep=");
    if (!*line || !strchr(",;\t|:", *line))
        return 0;
    *cursor = past_line_end(line + strcspn(line, "\r\n"));
    return *line;
}
