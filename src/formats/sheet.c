#include "formats/sheet.h"

#include "base/buf.h"
#include "base/character.h"
#include "base/encoding.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

#define NO_COLUMN SIZE_MAX

enum {
    HEADER_ROW_MAX = 100,
    COLUMNS_MAX = 16384, /* as in Excel */
    GROUP_DIGITS = 3,
    SUFFIX_SIZE_MAX = 4 /* of an amount, as in ".50", " EUR" or " €" */
};

struct cell {
    char *text;
    bool is_cut; /* it ends in a digit, and only a bare comma parts it from another digit */
};

/* Reads one row after another. */
struct scanner {
    const char *cursor;
    char separator;
    size_t number; /* of the row in hand */
    struct cell *cells;
    size_t cell_count;
    bool unclosed; /* a quote in that row runs to the end of the file */
};

struct header {
    size_t number; /* of its row */
    char separator;
    size_t width;
    size_t columns[SHEET_WANTED_MAX]; /* of each wanted one, or NO_COLUMN */
    size_t found;
    const char *missing;  /* a name that is needed, or NULL */
    const char *repeated; /* or NULL */
};

static void drop_cells(struct scanner *scanner)
{
    while (scanner->cell_count > 0)
        free(scanner->cells[--scanner->cell_count].text);
}

static void scanner_clear(struct scanner *scanner)
{
    drop_cells(scanner);
    free(scanner->cells);
}

/* Reads from after an opening quote to after its closing one. */
static void read_quoted(struct scanner *scanner, struct buf *cell)
{
    for (;;) {
        size_t length = strcspn(scanner->cursor, "\"");
        buf_add(cell, scanner->cursor, length);
        scanner->cursor += length;
        scanner->unclosed = !*scanner->cursor;
        if (scanner->unclosed || *++scanner->cursor != '"')
            return;
        buf_add_char(cell, *scanner->cursor++);
    }
}

static void read_cell(struct scanner *scanner)
{
    SCOPED(buf) cell = {0};
    scanner->cursor += strspn(scanner->cursor, " ");
    if (*scanner->cursor == '"') {
        scanner->cursor++;
        read_quoted(scanner, &cell);
    }
    size_t length = strcspn(scanner->cursor, (char[]){scanner->separator, '\r', '\n', '\0'});
    buf_add(&cell, scanner->cursor, length);
    scanner->cursor += length;
    const char *end = scanner->cursor;
    bool is_cut = length > 0 && is_digit(end[-1]) && *end == ',' && is_digit(end[1]);
    if (scanner->cell_count < COLUMNS_MAX)
        ARRAY_PUSH(scanner->cells, scanner->cell_count,
                   ((struct cell){text_trimmed(buf_text(&cell)), is_cut}));
}

static const char *past_line_end(const char *cursor)
{
    cursor += *cursor == '\r';
    return cursor + (*cursor == '\n');
}

static bool next_row(struct scanner *scanner)
{
    drop_cells(scanner);
    if (!*scanner->cursor)
        return false;
    scanner->number++;
    for (read_cell(scanner); *scanner->cursor == scanner->separator; read_cell(scanner))
        scanner->cursor++;
    scanner->cursor = past_line_end(scanner->cursor);
    return true;
}

/* Up to the row's last cell that isn't empty. */
static size_t filled_width(const struct scanner *scanner)
{
    size_t width = scanner->cell_count;
    while (width > 0 && !scanner->cells[width - 1].text[0])
        width--;
    return width;
}

static struct header as_header(const struct scanner *row, const struct sheet_column *wanted,
                               size_t wanted_count)
{
    struct header header = {row->number, row->separator, .width = row->cell_count};
    for (size_t i = 0; i < wanted_count; i++) {
        header.columns[i] = NO_COLUMN;
        for (size_t j = 0; j < row->cell_count; j++) {
            if (strcasecmp(row->cells[j].text, wanted[i].name) != 0)
                continue;
            if (header.columns[i] != NO_COLUMN)
                header.repeated = wanted[i].name;
            header.columns[i] = j;
        }
        header.found += header.columns[i] != NO_COLUMN;
        if (header.columns[i] == NO_COLUMN && !wanted[i].optional && !header.missing)
            header.missing = wanted[i].name;
    }
    return header;
}

static bool is_better(const struct header *header, const struct header *best)
{
    return !header->missing == !best->missing ? header->found > best->found : !header->missing;
}

/* The row, and the separator, by which the most of the wanted names stand side by side. */
static struct header find_header(const char *text, const char *separators,
                                 const struct sheet_column *wanted, size_t wanted_count)
{
    struct header best = {.missing = wanted[0].name};
    for (const char *separator = separators; *separator; separator++) {
        SCOPED(scanner) scanner = {.cursor = text, .separator = *separator};
        while (scanner.number < HEADER_ROW_MAX && next_row(&scanner)) {
            struct header header = as_header(&scanner, wanted, wanted_count);
            if (is_better(&header, &best))
                best = header;
            if (!header.missing)
                break;
        }
    }
    return best;
}

static bool row_is_clear(const struct scanner *row, const struct header *header,
                         struct error *error)
{
    if (row->unclosed)
        return failf(error, ERROR_BAD_FILE,
                     _("Row %zu opens a quotation mark that is never closed. Close or remove it."),
                     row->number);
    /* Else 12,50 without quotes would be read as 12. */
    if (filled_width(row) > header->width)
        return failf(error, ERROR_BAD_FILE,
                     _("Row %zu has more cells than the header. Put quotation marks around any "
                       "cell that holds the separator, as in \"12,50\"."),
                     row->number);
    return true;
}

/* Whether the cell and the next would also make sense as one amount, such as 12,50 or 1,200.50. */
static bool may_run_on(const struct scanner *row, size_t column)
{
    if (column >= row->cell_count - 1 || !row->cells[column].is_cut)
        return false;
    const char *point = strrchr(row->cells[column].text, '.');
    bool has_decimals = point && strlen(point + 1) < GROUP_DIGITS;
    const char *next = row->cells[column + 1].text;
    size_t digits = strspn(next, DIGITS);
    return !has_decimals && digits <= GROUP_DIGITS && strlen(next + digits) <= SUFFIX_SIZE_MAX;
}

static bool amounts_are_clear(const struct scanner *row, const struct header *header,
                              const struct sheet_column *wanted, size_t wanted_count,
                              struct error *error)
{
    for (size_t i = 0; i < wanted_count; i++)
        if (wanted[i].is_amount && may_run_on(row, header->columns[i]))
            return failf(error, ERROR_BAD_FILE,
                         _("Row %zu has a comma between digits, which may belong to the amount. "
                           "Write the amount with a point, as in 12.00 or 12.50, or put quotation "
                           "marks around it."),
                         row->number);
    return true;
}

static bool read_rows(struct sheet *sheet, const char *text, const struct header *header,
                      const struct sheet_column *wanted, size_t wanted_count, struct error *error)
{
    SCOPED(scanner) scanner = {.cursor = text, .separator = header->separator};
    while (next_row(&scanner)) {
        for (size_t j = 0; scanner.number == header->number && j < scanner.cell_count; j++) {
            bool is_read = false;
            for (size_t i = 0; i < wanted_count; i++)
                is_read |= header->columns[i] == j;
            if (!is_read && *scanner.cells[j].text)
                ARRAY_PUSH(sheet->reading.left_out, sheet->reading.left_out_count,
                           text_safe(scanner.cells[j].text));
        }
        if (scanner.number <= header->number || (filled_width(&scanner) == 0 && !scanner.unclosed))
            continue;
        if (!row_is_clear(&scanner, header, error) ||
            !amounts_are_clear(&scanner, header, wanted, wanted_count, error))
            return false;
        if (sheet->row_count == SHEET_ROWS_MAX)
            return failf(error, ERROR_TOO_LARGE, _("The table has more than %d rows. Split it up."),
                         SHEET_ROWS_MAX);
        struct sheet_row row = {.number = scanner.number};
        for (size_t i = 0; i < wanted_count; i++) {
            size_t column = header->columns[i];
            row.cells[i] = xstrdup(column < scanner.cell_count ? scanner.cells[column].text : "");
        }
        ARRAY_PUSH(sheet->rows, sheet->row_count, row);
    }
    return true;
}

/* Excel's "sep=;" line names the separator, and isn't shown as a row. Returns what follows it. */
static const char *read_separator_line(const char *text, char *separators)
{
    const char *line = text + (*text == '"');
    if (strncasecmp(line, "sep=", strlen("sep=")) != 0)
        return text;
    line += strlen("sep=");
    if (!*line || !strchr(",;\t|:", *line))
        return text;
    separators[0] = *line;
    separators[1] = '\0';
    return past_line_end(line + strcspn(line, "\r\n"));
}

bool sheet_read(struct sheet *sheet, struct sheet_file file, const struct sheet_column *wanted,
                size_t wanted_count, struct error *error)
{
    if (file.length > SHEET_SIZE_MAX)
        return fail(error, ERROR_TOO_LARGE);
    struct encoding encoding;
    if (!file.encoding)
        encoding = encoding_detect(file.bytes, file.length);
    else if (!encoding_parse(&encoding, file.encoding, error))
        return false;
    if (!encoding_is_unicode(&encoding))
        sheet->reading.encoding = encoding;
    AUTO_FREE char *text = encoding_convert(file.bytes, file.length, &encoding);
    if (!text)
        return failf(error, ERROR_BAD_FILE,
                     _("That file isn't plain text. In your spreadsheet, save it as CSV."));
    char separators[] = ",;\t";
    const char *table = read_separator_line(text, separators);
    struct header header = find_header(table, separators, wanted, wanted_count);
    if (header.missing)
        return failf(error, ERROR_BAD_FILE,
                     _("The table has no column named \"%s\". Name the columns in a row above "
                       "the others."),
                     header.missing);
    if (header.repeated)
        return failf(error, ERROR_BAD_FILE,
                     _("The table has two columns named \"%s\". Rename one."), header.repeated);
    return read_rows(sheet, table, &header, wanted, wanted_count, error);
}

bool sheet_parse(struct sheet *sheet, const char *bytes, size_t length,
                 const struct sheet_column *wanted, size_t wanted_count, struct error *error)
{
    return sheet_read(sheet, (struct sheet_file){bytes, length, NULL}, wanted, wanted_count, error);
}

void sheet_reading_clear(struct sheet_reading *reading)
{
    while (reading->left_out_count > 0)
        free(reading->left_out[--reading->left_out_count]);
    free(reading->left_out);
    *reading = (struct sheet_reading){0};
}

void sheet_clear(struct sheet *sheet)
{
    sheet_reading_clear(&sheet->reading);
    for (size_t i = 0; i < sheet->row_count; i++)
        for (size_t j = 0; j < SHEET_WANTED_MAX; j++)
            free(sheet->rows[i].cells[j]);
    free(sheet->rows);
    *sheet = (struct sheet){0};
}
