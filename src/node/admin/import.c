#include "node/admin/import.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "core/nostr/words.h"
#include "formats/amount_typed.h"
#include "formats/sheet.h"

enum {
    CELL_SHOWN_MAX = 30
};

enum column {
    COLUMN_NAME,
    COLUMN_BALANCE,
    COLUMN_LIMIT
};

static const struct sheet_column columns[] = {
    [COLUMN_NAME] = {"name", false},
    [COLUMN_BALANCE] = {"balance", false},
    [COLUMN_LIMIT] = {"limit", true},
};

void import_clear(struct import *import)
{
    free(import->rows);
    *import = (struct import){0};
}

static bool read_name(struct invitation *invitation, const char *cell, struct error *error)
{
    AUTO_FREE char *name = text_safe(cell);
    if (*name == '\0')
        return failf(error, ERROR_BAD_FILE, _("It has no name. Fill it in, or remove the row."));
    if (strlen(name) >= sizeof invitation->name)
        return failf(error, ERROR_BAD_FILE, _("The name is over %d bytes. Shorten it."),
                     ROLL_NAME_SIZE - 1);
    text_copy(invitation->name, sizeof invitation->name, name);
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
static bool read_row(struct invitation *invitation, const struct sheet_row *row,
                     const struct currency *currency, struct error *error)
{
    *invitation =
        (struct invitation){.is_imported = true, .has_limit = *row->cells[COLUMN_LIMIT] != '\0'};
    if (!read_name(invitation, row->cells[COLUMN_NAME], error) ||
        !read_amount(&invitation->balance, row, COLUMN_BALANCE, currency, error) ||
        !read_amount(&invitation->limit, row, COLUMN_LIMIT, currency, error))
        return false;
    invitation->limit.minor = llabs(invitation->limit.minor);
    invitation->remaining = invitation->balance;
    return true;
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
    return strcmp(((const struct invitation *)a)->name, ((const struct invitation *)b)->name);
}

static bool check_names(const struct import *import, struct error *error)
{
    AUTO_FREE struct invitation *sorted = xcalloc(import->count, sizeof *sorted);
    memcpy(sorted, import->rows, import->count * sizeof *sorted);
    array_sort(sorted, import->count, sizeof *sorted, compare_names);
    for (size_t i = 1; i < import->count; i++)
        if (compare_names(&sorted[i - 1], &sorted[i]) == 0)
            return failf(error, ERROR_BAD_FILE,
                         _("Two rows have the name \"%s\". Remove one, or tell them apart so that "
                           "each gets the right invitation."),
                         sorted[i].name);
    return true;
}

static bool check_sum(struct import *import, const struct currency *currency, struct error *error)
{
    struct amount debt = {0};
    for (size_t i = 0; i < import->count; i++) {
        struct amount *side = import->rows[i].balance.minor > 0 ? &import->credit : &debt;
        if (!amount_add(side, *side, import->rows[i].balance))
            return failf(error, ERROR_BAD_FILE,
                         _("The balances add up to more than 15 digits. Check their units."));
    }
    struct amount sum = {import->credit.minor + debt.minor};
    return sum.minor == 0 ||
           failf(error, ERROR_BAD_FILE,
                 _("The balances sum to %s %s, and must sum to zero. Correct them, or add a row "
                   "for the old system's own account."),
                 amount_decimal(sum).text, currency->code);
}

bool import_parse(struct import *import, const char *bytes, size_t length,
                  const struct currency *currency, struct error *error)
{
    SCOPED(sheet) sheet = {0};
    if (!sheet_parse(&sheet, bytes, length, columns, ARRAY_LEN(columns), error))
        return false;
    size_t count = sheet.row_count;
    while (count > 0 && is_ornament(&sheet.rows[count - 1]))
        count--;
    if (count > 0 && is_total(&sheet.rows[count - 1]))
        count--;

    for (size_t i = 0; i < count; i++) {
        struct invitation row;
        if (is_ornament(&sheet.rows[i]))
            continue;
        if (!read_row(&row, &sheet.rows[i], currency, error))
            return failf(error, error->code, _("Row %zu: %s"), sheet.rows[i].number,
                         error->message);
        ARRAY_PUSH(import->rows, import->count, row);
    }
    if (import->count == 0)
        return failf(error, ERROR_BAD_FILE, _("The file has no members below its header."));
    return check_names(import, error) && check_sum(import, currency, error);
}

static const struct invitation *find_imported(const struct invitation *stored, size_t count,
                                              const struct invitation *row)
{
    for (size_t i = 0; i < count; i++)
        if (stored[i].is_imported && compare_names(&stored[i], row) == 0)
            return &stored[i];
    return NULL;
}

bool import_recall(struct import *import, struct db *db, bool *is_repeat, struct error *error)
{
    size_t count;
    AUTO_FREE struct invitation *stored = invitations_recall(db, &count);
    const char *known = NULL;
    *is_repeat = true;
    for (size_t i = 0; i < import->count; i++) {
        struct invitation *row = &import->rows[i];
        const struct invitation *before = find_imported(stored, count, row);
        *is_repeat = *is_repeat && before && before->balance.minor == row->balance.minor &&
                     before->limit.minor == row->limit.minor;
        if (before) {
            *row = *before;
            known = row->name;
        }
    }
    return *is_repeat || !known ||
           failf(error, ERROR_EXISTS,
                 _("\"%s\" was imported before, from a file that differs. Import only the new "
                   "members, and correct the others by payments."),
                 known);
}

bool import_was_lost(struct db *db, const struct key *clearing)
{
    return db_number(db, "SELECT count(*) FROM clearing") == 0 &&
           db_number(db, "SELECT count(*) FROM lines WHERE account = ?1 AND balance != was",
                     db_text(key_hex(clearing).text)) > 0;
}

bool import_clearing_limit(const struct import *import, struct db *db, struct amount *limit,
                           struct error *error)
{
    struct amount earlier = {
        db_number(db, "SELECT sum(balance) FROM invitations WHERE balance > 0")};
    return amount_add(limit, earlier, import->credit) || fail(error, ERROR_TOO_LARGE);
}

bool import_store(struct import *import, struct db *db, const struct key *clearing,
                  struct error *error)
{
    db_begin(db, DB_DURABLE);
    bool is_repeat;
    if (!import_recall(import, db, &is_repeat, error)) {
        db_rollback(db);
        return false;
    }
    db_run(db, "INSERT OR IGNORE INTO clearing VALUES (?1)", db_key(clearing));
    for (size_t i = 0; i < import->count && !is_repeat; i++)
        invitation_store(db, &import->rows[i]);
    return db_commit(db, error);
}
