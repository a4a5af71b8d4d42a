#include "formats/csv.h"

#include "base/memory.h"
#include "base/text.h"
#include "formats/amount_typed.h"

void csv_clear(struct csv *csv)
{
    buf_clear(&csv->text);
    csv->cells = 0;
}

static struct buf *next_cell(struct csv *csv)
{
    if (csv->cells++ > 0)
        buf_add_char(&csv->text, ',');
    return &csv->text;
}

/* Spreadsheets skip spaces before a formula, and some take the wide forms of its signs. */
static bool could_be_formula(const char *text)
{
    static const char *const signs[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};
    text += strspn(text, " \"");
    for (size_t i = 0; i < ARRAY_LEN(signs); i++)
        if (text_starts_with(text, signs[i]))
            return true;
    return false;
}

void csv_put_text(struct csv *csv, const char *text)
{
    AUTO_FREE char *safe = text_safe(text ? text : "");
    struct buf *out = next_cell(csv);
    const char *quote = strpbrk(safe, "\",;") ? "\"" : "";
    buf_add_text(out, quote);
    for (const char *c = safe; *c; c++) {
        /*
         * Where the separator is a semicolon, a spreadsheet starts a cell at each, quotes or not.
         */
        if ((c == safe || c[-1] == ';') && could_be_formula(c))
            buf_add_char(out, '\'');
        if (*c == '"')
            buf_add_char(out, '"');
        buf_add_char(out, *c);
    }
    buf_add_text(out, quote);
}

void csv_put_int(struct csv *csv, int64_t value)
{
    buf_add_int(next_cell(csv), value);
}

void csv_put_amount(struct csv *csv, struct amount amount)
{
    buf_add_text(next_cell(csv), amount_decimal(amount).text);
}

void csv_end_row(struct csv *csv)
{
    buf_add_text(&csv->text, "\r\n");
    csv->cells = 0;
}
