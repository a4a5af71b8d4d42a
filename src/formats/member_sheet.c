#include "formats/member_sheet.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/nostr/words.h"
#include "formats/amount_typed.h"

enum {
    CELL_SHOWN_MAX = 30
};

enum column {
    COLUMN_NAME,
    COLUMN_BALANCE,
    COLUMN_LIMIT,
    COLUMN_EMAIL,
    COLUMN_PHONE
};

static const struct sheet_column columns[] = {
    [COLUMN_NAME] = {"name", false},  [COLUMN_BALANCE] = {"balance", false},
    [COLUMN_LIMIT] = {"limit", true}, [COLUMN_EMAIL] = {"email", true},
    [COLUMN_PHONE] = {"phone", true},
};

void member_sheet_clear(struct member_sheet *members)
{
    free(members->rows);
    sheet_reading_clear(&members->reading);
    *members = (struct member_sheet){0};
}

static bool read_text(char *out, const struct sheet_row *row, enum column column,
                      struct error *error)
{
    AUTO_FREE char *text = text_safe(row->cells[column]);
    if (strlen(text) >= MEMBER_TEXT_SIZE)
        return failf(error, ERROR_BAD_FILE, _("The %s is over %d bytes. Shorten it."),
                     columns[column].name, MEMBER_TEXT_SIZE - 1);
    text_copy(out, MEMBER_TEXT_SIZE, text);
    return true;
}

/* An empty cell leaves it at 0. */
static bool read_amount(struct amount *amount, const struct sheet_row *row, enum column column,
                        const struct currency *currency, struct error *error)
{
    const char *cell = row->cells[column];
    if (*cell == '\0' || amount_from_typed(amount, cell, currency, AMOUNT_SIGNED, error))
        return true;
    AUTO_FREE char *safe = text_safe(cell);
    AUTO_FREE char *shown = text_fitted(safe, CELL_SHOWN_MAX);
    return failf(error, error->code, _("The column \"%s\" has \"%s\". %s"), columns[column].name,
                 shown, error->message);
}

/* The sum confirms an empty balance. Many write a limit as the lowest balance. */
static bool read_row(struct member_row *member, const struct sheet_row *row,
                     const struct currency *currency, struct error *error)
{
    *member =
        (struct member_row){.number = row->number, .has_limit = *row->cells[COLUMN_LIMIT] != '\0'};
    if (!read_text(member->name, row, COLUMN_NAME, error) ||
        !read_text(member->email, row, COLUMN_EMAIL, error) ||
        !read_text(member->phone, row, COLUMN_PHONE, error) ||
        !read_amount(&member->balance, row, COLUMN_BALANCE, currency, error) ||
        !read_amount(&member->limit, row, COLUMN_LIMIT, currency, error))
        return false;
    member->limit.minor = llabs(member->limit.minor);
    return *member->name ||
           failf(error, ERROR_BAD_FILE, _("It has no name. Fill it in, or remove the row."));
}

/* A row of dashes or the like, without a word or a figure. */
static bool is_ornament(const struct sheet_row *row)
{
    struct words words = {0};
    for (size_t i = 0; i < ARRAY_LEN(columns); i++)
        words_add(&words, row->cells[i]);
    return words.count == 0;
}

/* A spreadsheet's last row is often its sum. */
static bool is_total(const struct sheet_row *row)
{
    static const char *const words[] = {"", "total", "totals", "sum", "grand total", "skupaj"};
    AUTO_FREE char *name = text_folded(row->cells[COLUMN_NAME]);
    name[strcspn(name, ":")] = '\0';
    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        if (text_equal(name, words[i]))
            return true;
    return false;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct member_row *)a)->name, ((const struct member_row *)b)->name);
}

static bool check_names(const struct member_sheet *members, struct error *error)
{
    AUTO_FREE struct member_row *sorted = xcalloc(members->count, sizeof *sorted);
    memcpy(sorted, members->rows, members->count * sizeof *sorted);
    array_sort(sorted, members->count, sizeof *sorted, compare_names);
    for (size_t i = 1; i < members->count; i++)
        if (compare_names(&sorted[i - 1], &sorted[i]) == 0)
            return failf(error, ERROR_BAD_FILE,
                         _("Two rows have the name \"%s\". Remove one, or tell them apart so that "
                           "each gets the right invitation."),
                         sorted[i].name);
    return true;
}

static bool check_sum(struct member_sheet *members, const struct currency *currency,
                      struct error *error)
{
    struct amount debt = {0};
    for (size_t i = 0; i < members->count; i++) {
        struct amount *side = members->rows[i].balance.minor > 0 ? &members->credit : &debt;
        if (!amount_add(side, *side, members->rows[i].balance))
            return failf(error, ERROR_BAD_FILE,
                         _("The balances add up to more than 15 digits. Check their units."));
    }
    struct amount sum = {members->credit.minor + debt.minor};
    return sum.minor == 0 ||
           failf(error, ERROR_BAD_FILE,
                 _("The balances sum to %s %s, and must sum to zero. Correct them, or add a row "
                   "for the old system's own account."),
                 amount_decimal(sum).text, currency->code);
}

bool member_sheet_parse(struct member_sheet *members, struct sheet_file file,
                        const struct currency *currency, struct error *error)
{
    SCOPED(sheet) sheet = {0};
    if (!sheet_read(&sheet, file, columns, ARRAY_LEN(columns), error))
        return false;
    members->reading = sheet.reading;
    sheet.reading = (struct sheet_reading){0};
    size_t count = sheet.row_count;
    while (count > 0 && is_ornament(&sheet.rows[count - 1]))
        count--;
    if (count > 0 && is_total(&sheet.rows[count - 1]))
        count--;

    for (size_t i = 0; i < count; i++) {
        struct member_row row;
        if (is_ornament(&sheet.rows[i]))
            continue;
        if (!read_row(&row, &sheet.rows[i], currency, error))
            return failf(error, error->code, _("Row %zu: %s"), sheet.rows[i].number,
                         error->message);
        ARRAY_PUSH(members->rows, members->count, row);
    }
    if (members->count == 0)
        return failf(error, ERROR_BAD_FILE, _("The file has no members below its header."));
    return check_names(members, error) && check_sum(members, currency, error);
}
