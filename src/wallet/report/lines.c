#include "wallet/report/lines.h"

#include "base/memory.h"
#include "base/text.h"
#include "wallet/report/outline.h"

enum {
    GAP = 2,
    FOLDED_COLUMNS_MIN = 16
};

/* The longest start of the text that fits, ending with a word if it can. Moves `text` past it. */
static char *take_line(const char **text, size_t width)
{
    const char *start = *text;
    const char *end = text_width(start) <= width ? start + strlen(start) : start;
    const char *space = NULL;
    for (const char *next = end; text_next(&next); end = next) {
        AUTO_FREE char *longer = xstrndup(start, (size_t)(next - start));
        space = *end == ' ' ? end : space;
        if (text_width(longer) > width) {
            *text = space ? space + 1 : end;
            return xstrndup(start, (size_t)((space ? space : end) - start));
        }
    }
    *text = end;
    return xstrdup(start);
}

/* A cell that is too wide goes on in further lines. */
static void put_row(const struct report_printer *printer, const struct outline_section *section,
                    const size_t *widths, const char **cells, enum report_style style)
{
    for (bool has_more = true; has_more;) {
        SCOPED(buf) line = {0};
        has_more = false;
        for (size_t i = 0; i < section->column_count; i++) {
            AUTO_FREE char *cell = take_line(&cells[i], widths[i]);
            int spare = (int)(widths[i] - text_width(cell));
            int before = section->columns[i].is_number ? spare : 0;
            buf_addf(&line, "%*s%s%*s", GAP + before, "", cell, spare - before, "");
            has_more = has_more || *cells[i];
        }
        while (line.length > 0 && line.data[line.length - 1] == ' ')
            buf_truncate(&line, line.length - 1);
        printer->put(printer->context, style, buf_text(&line));
    }
}

static void put_table(const struct report_printer *printer, const struct outline_section *section)
{
    const char *cells[OUTLINE_COLUMNS_MAX] = {0};
    size_t widths[OUTLINE_COLUMNS_MAX] = {0};
    size_t total = 0;
    size_t widest = 0; /* of those with text, among which is the first */
    for (size_t i = 0; i < section->column_count; i++) {
        cells[i] = section->columns[i].heading;
        widths[i] = text_width(cells[i]);
        for (size_t row = 0; row < section->row_count; row++)
            widths[i] = max_size(widths[i], text_width(section->rows[row].cells[i]));
        total += GAP + widths[i];
        if (!section->columns[i].is_number && widths[i] > widths[widest])
            widest = i;
    }
    if (total > printer->width && widths[widest] > FOLDED_COLUMNS_MIN)
        widths[widest] -= min_size(total - printer->width, widths[widest] - FOLDED_COLUMNS_MIN);

    if (*section->columns[0].heading)
        put_row(printer, section, widths, cells, REPORT_REMARK);
    for (size_t row = 0; row < section->row_count; row++) {
        for (size_t i = 0; i < section->column_count; i++)
            cells[i] = section->rows[row].cells[i];
        put_row(printer, section, widths, cells, REPORT_BODY);
    }
}

void report_lines(const struct report *report, const struct report_printer *printer)
{
    SCOPED(outline) outline = {0};
    outline_make(&outline, report);
    void *context = printer->context;
    printer->put(context, REPORT_HEADING, report->office->name);
    printer->put(context, REPORT_REMARK, outline.subtitle.text);
    struct phrases proof = provenance_phrases(&report->provenance);
    for (size_t i = 0; i < proof.count; i++)
        printer->put(context, i == 0 ? REPORT_REMARK : REPORT_WARNING, proof.lines[i].text);
    printer->put(context, REPORT_BODY, "");
    for (size_t i = 0; i < ARRAY_LEN(outline.figures); i++)
        printer->put(
            context, REPORT_BODY,
            phrase_format("%s: %s", outline.figures[i].label, outline.figures[i].value.text).text);
    if (*outline.warning.text)
        printer->put(context, REPORT_WARNING, outline.warning.text);
    for (size_t part = 0; part < PART_COUNT; part++) {
        const struct outline_section *section = &outline.sections[part];
        if (!section->title)
            continue;
        printer->put(context, REPORT_BODY, "");
        printer->put(context, REPORT_HEADING, section->title);
        if (*section->note.text)
            printer->put(context, REPORT_REMARK, section->note.text);
        if (section->row_count > 0)
            put_table(printer, section);
    }
}
