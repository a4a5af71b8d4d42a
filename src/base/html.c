#include "base/html.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

static const char sheet[] =
    "@page { margin: 16mm }\n"
    "html { font: 10pt/1.4 system-ui, sans-serif; color: #1c2321; background: #fff;\n"
    "  -webkit-print-color-adjust: exact; print-color-adjust: exact }\n"
    "body { max-width: 178mm; margin: 0 auto; overflow-wrap: anywhere }\n"
    "@media screen { body { padding: 12mm 4mm } }\n"
    "h1 { font-size: 22pt; line-height: 1.15; margin: 0 0 1mm }\n"
    "h2 { font-size: 13pt; margin: 7mm 0 2mm; color: #1d5c4d; break-after: avoid }\n"
    "p { margin: 0 0 2mm }\n"
    "section, tr, svg { break-inside: avoid }\n"
    "table { width: 100%; border-collapse: collapse; margin-bottom: 2mm }\n"
    "th, td { padding: 1mm 2mm; text-align: left; vertical-align: baseline;\n"
    "  border-bottom: .2mm solid #d9dedc; overflow-wrap: break-word }\n"
    "th { font-size: 8.5pt; font-weight: 600; color: #55605c; border-bottom-color: #55605c }\n"
    "tr > :first-child { padding-left: 0 } tr > :last-child { padding-right: 0 }\n"
    "td:not(.number) { overflow-wrap: anywhere }\n"
    ".number { text-align: right; font-variant-numeric: tabular-nums }\n"
    "td.number { white-space: nowrap }\n"
    ".total td { font-weight: 600; border-top: .2mm solid #55605c; border-bottom: 0 }\n"
    ".quiet { color: #55605c } .warning { color: #9a2f12; font-weight: 600 }\n"
    ".key { font: 8.5pt/1.5 monospace; word-break: break-all }\n"
    ".figures { display: flex; flex-wrap: wrap; gap: 3mm; margin: 5mm 0 3mm }\n"
    ".figures div { flex: 1 1 auto; padding: 3mm; background: #eef4f1; border-radius: 1.5mm }\n"
    "dt { font-size: 8.5pt; color: #55605c } dd { margin: 0; font-size: 15pt; font-weight: 600 }\n"
    ".columns { display: grid; grid-template-columns: 1fr 1fr; gap: 0 8mm }\n"
    ".code svg { display: block; width: 36mm; height: 36mm }\n"
    "footer { margin-top: 8mm; font-size: 8.5pt; color: #55605c; break-inside: avoid }\n";

void html_begin(struct buf *out, const char *title, const char *style)
{
    /* TRANSLATORS: translate only the code, to that of your language. */
    buf_addf(out, "<!DOCTYPE html>\n<html %s>\n", _("lang=\"en\""));
    buf_add_text(out, "<meta charset=\"utf-8\">\n"
                      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                      "<meta http-equiv=\"Content-Security-Policy\""
                      " content=\"default-src 'none'; style-src 'unsafe-inline'\">\n");
    html_element(out, "title", NULL, title);
    buf_addf(out, "<style>\n%s%s</style>\n<body>\n", sheet, style ? style : "");
}

void html_end(struct buf *out)
{
    buf_add_text(out, "</body>\n</html>\n");
}

void html_text(struct buf *out, const char *text)
{
    AUTO_FREE char *safe = text_safe(text);
    for (const char *c = safe; *c; c++) {
        if (strchr("<>&\"'", *c))
            buf_addf(out, "&#%d;", *c);
        else
            buf_add_char(out, *c);
    }
}

static void open_element(struct buf *out, const char *name, const char *class_name)
{
    if (class_name)
        buf_addf(out, "<%s class=\"%s\">", name, class_name);
    else
        buf_addf(out, "<%s>", name);
}

void html_element(struct buf *out, const char *name, const char *class_name, const char *text)
{
    open_element(out, name, class_name);
    html_text(out, text);
    buf_addf(out, "</%s>\n", name);
}

struct html_table html_table_begin(struct buf *out, const struct html_column *columns, size_t count)
{
    buf_add_text(out, "<table>\n<thead><tr>");
    for (size_t i = 0; i < count; i++)
        html_element(out, "th", columns[i].is_number ? "number" : NULL, columns[i].heading);
    buf_add_text(out, "</tr></thead>\n<tbody>\n");
    return (struct html_table){out, columns, count};
}

void html_table_row(const struct html_table *table, const char *class_name,
                    const char *const *cells)
{
    open_element(table->out, "tr", class_name);
    for (size_t i = 0; i < table->count; i++)
        html_element(table->out, "td", table->columns[i].is_number ? "number" : NULL, cells[i]);
    buf_add_text(table->out, "</tr>\n");
}

void html_table_end(const struct html_table *table)
{
    buf_add_text(table->out, "</tbody>\n</table>\n");
}
