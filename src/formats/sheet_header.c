#include "formats/sheet_header.h"

#include "base/character.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/csv_scan.h"

enum {
    HEADER_ROW_MAX = 100,
    BARE_UNIT_MAX = 3 /* bytes, as of "eur" or "€" */
};

/* Folded, with one space for each run of punctuation and a "(" for an opening bracket. */
struct heading {
    char text[HEADING_SIZE];
};

enum fit {
    FIT_NONE,
    FIT_LOOSE,
    FIT_EXACT
};

struct header_guess {
    struct sheet_header header;
    size_t found;
    const char *missing;  /* a name that is needed, or NULL */
    const char *repeated; /* or NULL */
};

static struct heading heading_of(const char *cell)
{
    struct heading heading = {0};
    if (!*cell || strnlen(cell, HEADING_SIZE) == HEADING_SIZE)
        return heading;
    AUTO_FREE char *folded = text_folded(cell);
    size_t length = 0;
    char gap = 0;
    for (const char *c = folded; *c && length + 2 < HEADING_SIZE; c++) {
        if (strchr(" _-.,:/*#)]([", *c)) {
            gap = gap == '(' || strchr("([", *c) ? '(' : ' ';
            continue;
        }
        if (gap && length > 0)
            heading.text[length++] = gap;
        gap = 0;
        heading.text[length++] = *c;
    }
    return heading;
}

/* Whether the first `length` bytes of the text are one of the names in "a|b c|d". */
static bool is_among(const char *text, size_t length, const char *names)
{
    while (names && *names) {
        size_t size = strcspn(names, "|");
        if (size == length && memcmp(names, text, length) == 0)
            return true;
        names += size + (names[size] == '|');
    }
    return false;
}

static bool is_named(const char *text, size_t length, const struct sheet_column *column)
{
    return is_among(text, length, column->name) || is_among(text, length, column->also);
}

/* Finds the unit in "amount(eur", "amount in eur", "amount eur" or "eur amount". */
static bool find_unit(char *unit, const char *text, const struct sheet_column *column)
{
    for (const char *gap = text; (gap = strpbrk(gap, " (")); gap++) {
        size_t before = (size_t)(gap - text);
        const char *after = gap + 1;
        if (before <= BARE_UNIT_MAX && is_named(after, strlen(after), column)) {
            text_copy(unit, before + 1, text);
            return true;
        }
        bool has_in = is_among(after, strcspn(after, " "), "in|v") && strchr(after, ' ');
        if (is_named(text, before, column) &&
            (*gap == '(' || has_in || strlen(after) <= BARE_UNIT_MAX)) {
            text_copy(unit, HEADING_SIZE, has_in ? strchr(after, ' ') + 1 : after);
            return true;
        }
    }
    return false;
}

static enum fit fit_of(char *unit, const char *text, const struct sheet_column *column)
{
    if (text_equal(text, column->name))
        return FIT_EXACT;
    bool fits = is_among(text, strlen(text), column->also) ||
                (column->is_amount && find_unit(unit, text, column));
    return fits ? FIT_LOOSE : FIT_NONE;
}

/* The first column that has one of these headings, or NO_COLUMN. */
static size_t place_among(const struct csv_scan *row, const char *names)
{
    for (size_t place = 0; place < row->cell_count; place++) {
        struct heading heading = heading_of(row->cells[place].text);
        if (is_among(heading.text, strlen(heading.text), names))
            return place;
    }
    return NO_COLUMN;
}

/* A given name and a surname stand in for a whole name. "Ime" can head either that or the first. */
static bool find_name_pair(struct sheet_header *header, const struct csv_scan *row, bool has_name)
{
    size_t given = place_among(row, "first name|firstname|given name|forename|ime");
    size_t surname = given == NO_COLUMN
                         ? given
                         : place_among(row, "last name|lastname|family name|surname|priimek");
    if (surname == NO_COLUMN || (has_name && header->places[0] != given))
        return false;
    header->places[0] = given;
    header->surname_place = surname;
    return true;
}

/* A column's own name beats its other ones. Of two remarks that fit loosely, the first is read. */
static struct header_guess as_header(const struct csv_scan *row, const struct sheet_form *form)
{
    struct header_guess it = {.header = {row->number, row->separator, row->cell_count, NO_COLUMN}};
    enum fit best[SHEET_WANTED_MAX] = {0};
    bool is_tied[SHEET_WANTED_MAX] = {0};
    for (size_t place = 0; place < row->cell_count; place++) {
        struct heading heading = heading_of(row->cells[place].text);
        for (size_t i = 0; *heading.text && form->columns[i].name; i++) {
            const struct sheet_column *column = &form->columns[i];
            char unit[HEADING_SIZE] = "";
            enum fit fit = fit_of(unit, heading.text, column);
            if (fit > best[i]) {
                best[i] = fit;
                is_tied[i] = false;
                it.header.places[i] = place;
                text_copy(it.header.units[i], HEADING_SIZE, unit);
            } else if (fit != FIT_NONE && fit == best[i]) {
                is_tied[i] |= fit == FIT_EXACT || column->is_amount || !column->optional;
            }
        }
    }
    /* Only a row with its amount can be the header, so the rest are spared the search. */
    if (best[1] != FIT_NONE && find_name_pair(&it.header, row, best[0] != FIT_NONE))
        best[0] = FIT_LOOSE;
    for (size_t i = 0; form->columns[i].name; i++) {
        it.found += best[i] != FIT_NONE;
        if (best[i] == FIT_NONE)
            it.header.places[i] = NO_COLUMN;
        if (best[i] == FIT_NONE && !form->columns[i].optional && !it.missing)
            it.missing = form->columns[i].name;
        if (is_tied[i])
            it.repeated = form->columns[i].name;
    }
    return it;
}

/* The comma is tried last, since "Ana;12,50" has one too. */
static bool find_bare_pairs(struct sheet_header *header, const char *text, const char *separators)
{
    for (size_t i = strlen(separators); i-- > 0;) {
        SCOPED(csv_scan) scan = {.cursor = text, .separator = separators[i]};
        while (csv_next_row(&scan) && csv_filled_width(&scan) == 0)
            continue;
        if (csv_filled_width(&scan) != 2 || !strpbrk(csv_cell(&scan, 1), DIGITS))
            continue;
        *header = (struct sheet_header){0, scan.separator, .width = 2, .surname_place = NO_COLUMN};
        for (size_t j = 0; j < SHEET_WANTED_MAX; j++)
            header->places[j] = j < header->width ? j : NO_COLUMN;
        return true;
    }
    return false;
}

bool sheet_find_header(struct sheet_header *header, const char *text, const char *separators,
                       const struct sheet_form *form, struct error *error)
{
    struct header_guess best = {.missing = form->columns[0].name};
    for (const char *separator = separators; *separator; separator++) {
        SCOPED(csv_scan) scan = {.cursor = text, .separator = *separator};
        while (scan.number < HEADER_ROW_MAX && csv_next_row(&scan)) {
            struct header_guess it = as_header(&scan, form);
            if (!it.missing == !best.missing ? it.found > best.found : !it.missing)
                best = it;
            if (!it.missing)
                break;
        }
    }
    *header = best.header;
    if (best.found == 0 && form->may_lack_header && find_bare_pairs(header, text, separators))
        return true;
    if (best.missing)
        return failf(error, ERROR_BAD_FILE,
                     _("The table has no column named \"%s\". Name the columns in a row above "
                       "the others."),
                     best.missing);
    return !best.repeated ||
           failf(error, ERROR_BAD_FILE,
                 _("The table has two columns that could be \"%s\". Give that name to the right "
                   "one alone."),
                 best.repeated);
}

bool heading_means_currency(const char *heading)
{
    struct heading words = heading_of(heading);
    for (const char *word = words.text; *word; word += strspn(word, " (")) {
        size_t length = strcspn(word, " (");
        if (is_among(word, length, "currency|curr|ccy|valuta|wahrung|devise|moneda|moeda|waluta"))
            return true;
        word += length;
    }
    return false;
}

bool heading_means_total(const char *heading)
{
    AUTO_FREE char *label = xstrndup(heading, strcspn(heading, ":("));
    struct heading words = heading_of(label);
    return is_among(words.text, strlen(words.text),
                    "total|totals|sum|grand total|skupaj|vsota|summe|gesamt");
}
