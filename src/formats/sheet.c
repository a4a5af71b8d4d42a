#include "formats/sheet.h"

#include "base/character.h"
#include "base/i18n.h"
#include "base/json_write.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/nostr/words.h"
#include "formats/csv_scan.h"

enum {
    AMOUNT_COLUMN = 1, /* among the wanted ones */
    GROUP_DIGITS = 3,
    SUFFIX_SIZE_MAX = 4,  /* of an amount, as in ".50", " EUR" or " €" */
    UNIT_LETTERS_MAX = 5, /* as in "hours" */
    CELL_SHOWN_MAX = 30,
    HEADING_SHOWN_MAX = 60,
};

/* What becomes of one of the file's columns. */
enum use {
    USE_NONE,
    USE_WANTED,
    USE_CURRENCY,
    USE_LEFT_OUT
};

static char *shown(const char *cell, size_t width)
{
    AUTO_FREE char *safe = text_safe(cell);
    return text_fitted(safe, width);
}

static bool looks_like_amount(const char *text, size_t length)
{
    size_t digits = 0;
    size_t letters = 0;
    for (size_t i = 0; i < length; i++) {
        digits += is_digit(text[i]);
        letters += is_letter(text[i]);
    }
    return digits > 0 && letters <= UNIT_LETTERS_MAX;
}

/* Whether, without its quotation marks, a cell of several lines would put an amount in place. */
static bool swallows_row(const struct csv_scan *row, size_t place, size_t amount_place)
{
    const char ends[] = {row->separator, '\r', '\n', '\0'};
    const char *piece = row->cells[place].text;
    if (row->cells[place].may_be_two)
        return true;
    if (!strpbrk(piece, "\r\n"))
        return false;
    while (*piece) {
        size_t length = strcspn(piece, ends);
        bool goes_on = piece[length] == row->separator;
        if (place == amount_place && (place > 0 || goes_on) && looks_like_amount(piece, length))
            return true;
        place = goes_on ? place + 1 : 0;
        piece += length + (piece[length] != '\0');
    }
    return false;
}

/* Whether the cell and the next would also make sense as one amount, such as 12,50 or 1,200.50. */
static bool may_run_on(const struct csv_scan *row, size_t place)
{
    if (place >= row->cell_count - 1 || !row->cells[place].is_cut)
        return false;
    const char *point = strrchr(row->cells[place].text, '.');
    bool has_decimals = point && strlen(point + 1) < GROUP_DIGITS;
    const char *next = row->cells[place + 1].text;
    size_t digits = strspn(next, DIGITS);
    return !has_decimals && digits <= GROUP_DIGITS && strlen(next + digits) <= SUFFIX_SIZE_MAX;
}

static bool row_is_clear(const struct sheet *sheet, const struct csv_scan *row, struct error *error)
{
    const struct sheet_header *header = &sheet->header;
    if (row->unclosed)
        return failf(error, ERROR_BAD_FILE,
                     _("Row %zu opens a quotation mark that is never closed. Close or remove it."),
                     row->number);
    for (size_t place = 0; place < row->cell_count; place++)
        if (swallows_row(row, place, header->places[AMOUNT_COLUMN]))
            return failf(error, ERROR_BAD_FILE,
                         _("Row %zu has a quotation mark that takes in what reads as another row. "
                           "Write out what a ditto mark stands for, or keep the cell to one line."),
                         row->number);
    /* Else 12,50 without quotes would be read as 12. */
    if (csv_filled_width(row) > header->width)
        return failf(error, ERROR_BAD_FILE,
                     header->number > 0
                         ? _("Row %zu has more cells than the header. Put quotation marks around "
                             "any cell that holds the separator, as in \"12,50\".")
                         : _("Row %zu has more than two cells. Name the columns in a row above "
                             "the others."),
                     row->number);
    for (size_t i = 0; sheet->form->columns[i].name; i++)
        if (sheet->form->columns[i].is_amount && !sheet->form->is_summed &&
            may_run_on(row, header->places[i]))
            return failf(error, ERROR_BAD_FILE,
                         _("Row %zu has a comma between digits, which may belong to the amount. "
                           "Write the amount with a point, as in 12.00 or 12.50, or put quotation "
                           "marks around it."),
                         row->number);
    return true;
}

/* A row of dashes or the like has neither. */
static bool has_word_or_figure(const struct sheet *sheet, const struct csv_scan *row)
{
    struct words words;
    words.count = 0;
    words_add(&words, csv_cell(row, sheet->header.surname_place));
    for (size_t i = 0; words.count == 0 && sheet->form->columns[i].name; i++) {
        const char *cell = csv_cell(row, sheet->header.places[i]);
        if (strpbrk(cell, DIGITS))
            return true;
        words_add(&words, cell);
    }
    return words.count > 0;
}

static void leave_out(struct sheet *sheet, char *name)
{
    ARRAY_PUSH(sheet->reading.left_out, sheet->reading.left_out_count, name);
}

static void read_headings(struct sheet *sheet, const struct csv_scan *row, enum use *uses)
{
    for (size_t place = 0; place < row->cell_count; place++) {
        const char *heading = row->cells[place].text;
        if (uses[place] == USE_WANTED || !*heading)
            continue;
        uses[place] = heading_means_currency(heading) ? USE_CURRENCY : USE_LEFT_OUT;
        if (uses[place] == USE_LEFT_OUT)
            leave_out(sheet, shown(heading, HEADING_SHOWN_MAX));
    }
}

/* A well-known currency right beside the amount counts whatever its heading is. */
static bool read_other_cells(struct sheet *sheet, struct sheet_row *row,
                             const struct csv_scan *scan, enum use *uses, struct error *error)
{
    size_t amount = sheet->header.places[AMOUNT_COLUMN];
    bool is_nameless = !*row->cells[0];
    for (size_t place = 0; place < scan->cell_count; place++) {
        const char *cell = scan->cells[place].text;
        if (!*cell)
            continue;
        row->says_total |= is_nameless && heading_means_total(cell);
        if (uses[place] == USE_WANTED)
            continue;
        bool is_beside = place == amount + 1 || place + 1 == amount;
        if (uses[place] == USE_CURRENCY || (is_beside && currency_is_well_known(cell))) {
            if (row->currency && strcasecmp(row->currency, cell) != 0)
                return failf(error, ERROR_BAD_FILE,
                             _("Row %zu names two currencies. Keep only that of its amount."),
                             row->number);
            if (!row->currency)
                row->currency = xstrdup(cell);
        } else if (uses[place] == USE_NONE) {
            uses[place] = USE_LEFT_OUT;
            leave_out(sheet, xasprintf("#%zu", place + 1));
        }
    }
    return true;
}

/* For the caller to free. */
static char *wanted_cell(const struct sheet_header *header, const struct csv_scan *row,
                         size_t column)
{
    const char *cell = csv_cell(row, header->places[column]);
    const char *surname = column == 0 ? csv_cell(row, header->surname_place) : "";
    return xasprintf("%s%s%s", cell, *cell && *surname ? " " : "", surname);
}

static bool read_rows(struct sheet *sheet, const char *text, struct error *error)
{
    const struct sheet_header *header = &sheet->header;
    AUTO_FREE enum use *uses = xcalloc(header->width, sizeof *uses);
    for (size_t i = 0; sheet->form->columns[i].name; i++)
        if (header->places[i] != NO_COLUMN)
            uses[header->places[i]] = USE_WANTED;
    if (header->surname_place != NO_COLUMN)
        uses[header->surname_place] = USE_WANTED;

    SCOPED(csv_scan) scan = {.cursor = text, .separator = header->separator};
    while (csv_next_row(&scan)) {
        if (scan.number == header->number)
            read_headings(sheet, &scan, uses);
        if (scan.number <= header->number || (csv_filled_width(&scan) == 0 && !scan.unclosed))
            continue;
        if (!row_is_clear(sheet, &scan, error))
            return false;
        if (!has_word_or_figure(sheet, &scan))
            continue;
        if (sheet->row_count == SHEET_ROWS_MAX)
            return failf(error, ERROR_TOO_LARGE, _("The table has more than %d rows. Split it up."),
                         SHEET_ROWS_MAX);
        struct sheet_row row = {.number = scan.number};
        for (size_t i = 0; sheet->form->columns[i].name; i++)
            row.cells[i] = wanted_cell(header, &scan, i);
        row.says_total = heading_means_total(row.cells[0]);
        ARRAY_PUSH(sheet->rows, sheet->row_count, row);
        if (!read_other_cells(sheet, &sheet->rows[sheet->row_count - 1], &scan, uses, error))
            return false;
    }
    return true;
}

static char agreed_decimal_mark(const struct sheet *sheet)
{
    char agreed = 0;
    for (const struct sheet_row *row = sheet->rows; row < sheet->rows + sheet->row_count; row++) {
        for (size_t i = 0; sheet->form->columns[i].name; i++) {
            char mark = amount_shown_mark(sheet->form->columns[i].is_amount ? row->cells[i] : "");
            if (mark && agreed && mark != agreed)
                return 0;
            if (mark)
                agreed = mark;
        }
    }
    return agreed;
}

bool sheet_read(struct sheet *sheet, struct sheet_file file, const struct sheet_form *form,
                struct error *error)
{
    sheet->form = form;
    if (file.length > SHEET_SIZE_MAX)
        return fail(error, ERROR_TOO_LARGE);
    struct encoding encoding;
    if (!file.encoding)
        encoding = encoding_detect(file.bytes, file.length);
    else if (!encoding_parse(&encoding, file.encoding, error))
        return false;
    AUTO_FREE char *text = encoding_convert(file.bytes, file.length, &encoding);
    if (!text && file.encoding)
        return failf(error, ERROR_BAD_FILE,
                     _("That file isn't text in %s. Name another encoding, or none."),
                     encoding.name);
    if (!text)
        return failf(error, ERROR_BAD_FILE,
                     _("That file isn't plain text, or its encoding can't be told. In your "
                       "spreadsheet, save it as CSV in UTF-8; or name its encoding, as with "
                       "--encoding UTF-16LE."));
    if (!encoding_is_unicode(&encoding))
        sheet->reading.encoding = encoding;

    const char *table = text;
    const char stated[] = {csv_stated_separator(&table), '\0'};
    if (!sheet_find_header(&sheet->header, table, *stated ? stated : ",;\t|", form, error) ||
        !read_rows(sheet, table, error))
        return false;
    if (sheet->row_count > 0)
        sheet->decimal_mark = agreed_decimal_mark(sheet);
    return true;
}

bool sheet_amount(struct amount *amount, const struct sheet *sheet, const struct sheet_row *row,
                  size_t column, const struct currency *currency, enum amount_range range,
                  struct error *error)
{
    const char *name = sheet->form->columns[column].name;
    const char *stated[] = {sheet->header.units[column], row->currency};
    for (size_t i = 0; i < ARRAY_LEN(stated); i++) {
        if (!stated[i] || !*stated[i] || currency_is_called(currency, stated[i]))
            continue;
        AUTO_FREE char *other = shown(stated[i], CELL_SHOWN_MAX);
        return failf(error, ERROR_BAD_AMOUNT,
                     _("The column \"%s\" is given in \"%s\", but the account is kept in %s. "
                       "Convert the figure, and name that currency."),
                     name, other, currency->code);
    }
    const char *cell = row->cells[column];
    struct error why;
    if (!*cell || amount_from_cell(amount, cell, sheet->decimal_mark, currency, range, &why))
        return true;
    AUTO_FREE char *figure = shown(cell, CELL_SHOWN_MAX);
    return failf(error, why.code, _("The column \"%s\" has \"%s\". %s"), name, figure, why.message);
}

bool sheet_check_total(const struct sheet *sheet, const struct sheet_row *row, struct amount sum,
                       const struct currency *currency, struct error *error)
{
    struct amount total = sum;
    return sheet_amount(&total, sheet, row, AMOUNT_COLUMN, currency, AMOUNT_SIGNED, error) &&
           (total.minor == sum.minor ||
            failf(error, ERROR_BAD_FILE,
                  _("It reads as a total of %s, but the rows above it add up to %s. Look for a "
                    "row that is missing or wrong."),
                  amount_decimal(total).text, amount_decimal(sum).text));
}

void sheet_clear(struct sheet *sheet)
{
    sheet_reading_clear(&sheet->reading);
    for (size_t i = 0; i < sheet->row_count; i++) {
        for (size_t j = 0; j < SHEET_WANTED_MAX; j++)
            free(sheet->rows[i].cells[j]);
        free(sheet->rows[i].currency);
    }
    free(sheet->rows);
    *sheet = (struct sheet){0};
}

void sheet_reading_clear(struct sheet_reading *reading)
{
    while (reading->left_out_count > 0)
        free(reading->left_out[--reading->left_out_count]);
    free(reading->left_out);
    *reading = (struct sheet_reading){0};
}

char *sheet_reading_say_encoding(const struct sheet_reading *reading)
{
    if (!*reading->encoding.name)
        return NULL;
    return xasprintf(_("The file was read as %s. If a letter is wrong, name its encoding "
                       "(--encoding)."),
                     reading->encoding.name);
}

char *sheet_reading_say_left_out(const struct sheet_reading *reading)
{
    SCOPED(buf) names = {0};
    for (size_t i = 0; i < reading->left_out_count; i++)
        buf_addf(&names, "%s\"%s\"", i > 0 ? ", " : "", reading->left_out[i]);
    return names.length > 0 ? xasprintf(_("Columns that were left out: %s."), names.data) : NULL;
}

void sheet_reading_put_json(struct buf *out, const struct sheet_reading *reading)
{
    json_put_text(out, "encoding", *reading->encoding.name ? reading->encoding.name : NULL);
    json_open_array(out, "left_out");
    for (size_t i = 0; i < reading->left_out_count; i++)
        json_put_text(out, NULL, reading->left_out[i]);
    json_close_array(out);
}
