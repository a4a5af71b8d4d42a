#include "tui/view/row.h"

#include "base/error.h"
#include "base/memory.h"
#include "tui/term/glyphs.h"

#include <stdio.h>

void row_clear(struct row *row)
{
    for (size_t i = 0; i < row->count; i++)
        free(row->spans[i].text);
    free(row->spans);
    *row = (struct row){0};
}

void row_add_listed(struct row *row, enum style style, const char *format, va_list arguments)
{
    AUTO_FREE char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        fatal(error_text(ERROR_SYSTEM));
    struct span span = {.text = glyphs_adapted(text), .style = style};
    ARRAY_PUSH(row->spans, row->count, span);
}

void row_add(struct row *row, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    row_add_listed(row, style, format, arguments);
    va_end(arguments);
}

void row_column(struct row *row, int width, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    row_add_listed(row, style, format, arguments);
    va_end(arguments);
    row->spans[row->count - 1].width = width;
}

void row_right(struct row *row, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    row_add_listed(row, style, format, arguments);
    va_end(arguments);
    row->spans[row->count - 1].at_right = true;
}
