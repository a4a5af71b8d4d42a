#include "formats/member_sheet.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

enum column {
    COLUMN_NAME,
    COLUMN_BALANCE,
    COLUMN_LIMIT,
    COLUMN_EMAIL,
    COLUMN_PHONE
};

static const struct sheet_form form = {
    .columns[COLUMN_NAME] = {"name", .also = "member|member name|full name|account name|ime|"
                                             "ime in priimek|clan"},
    .columns[COLUMN_BALANCE] = {"balance", .is_amount = true,
                                .also = "current balance|account balance|opening balance|"
                                        "closing balance|saldo|stanje"},
    .columns[COLUMN_LIMIT] = {"limit", .optional = true, .is_amount = true,
                              .also = "credit limit|creditlimit|debit limit|debt limit|credit line|"
                                      "overdraft|overdraft limit|lower limit|min balance|"
                                      "minimum balance|kreditni limit|meja"},
    .columns[COLUMN_EMAIL] = {"email", .optional = true,
                              .also = "e mail|mail|email address|e mail address|e posta|e naslov"},
    .columns[COLUMN_PHONE] = {"phone", .optional = true,
                              .also = "phone number|telephone|tel|mobile|telefon"},
    .is_summed = true,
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
        return failf(error, ERROR_BAD_FILE, _("The column \"%s\" has over %d bytes. Shorten it."),
                     form.columns[column].name, MEMBER_TEXT_SIZE - 1);
    text_copy(out, MEMBER_TEXT_SIZE, text);
    return true;
}

/* The sum confirms an empty balance. Many write a limit as the lowest balance. */
static bool add_member(struct member_sheet *members, const struct sheet *sheet,
                       const struct sheet_row *row, const struct currency *currency,
                       struct error *error)
{
    struct member_row member = {.number = row->number,
                                .has_limit = *row->cells[COLUMN_LIMIT] != '\0'};
    if (!read_text(member.name, row, COLUMN_NAME, error) ||
        !read_text(member.email, row, COLUMN_EMAIL, error) ||
        !read_text(member.phone, row, COLUMN_PHONE, error) ||
        !sheet_amount(&member.balance, sheet, row, COLUMN_BALANCE, currency, AMOUNT_SIGNED,
                      error) ||
        !sheet_amount(&member.limit, sheet, row, COLUMN_LIMIT, currency, AMOUNT_SIGNED, error))
        return false;
    if (!*member.name)
        return failf(error, ERROR_BAD_FILE, _("It has no name. Fill it in, or remove the row."));
    member.limit.minor = llabs(member.limit.minor);
    ARRAY_PUSH(members->rows, members->count, member);
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool check_names(const struct member_sheet *members, struct error *error)
{
    AUTO_FREE const char **names = xcalloc(members->count, sizeof *names);
    for (size_t i = 0; i < members->count; i++)
        names[i] = members->rows[i].name;
    array_sort(names, members->count, sizeof *names, compare_names);
    for (size_t i = 1; i < members->count; i++)
        if (text_equal(names[i - 1], names[i]))
            return failf(error, ERROR_BAD_FILE,
                         _("Two rows have the name \"%s\". Remove one, or tell them apart so that "
                           "each gets the right invitation."),
                         names[i]);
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
    if (!sheet_read(&sheet, file, &form, error))
        return false;
    members->reading = sheet.reading;
    sheet.reading = (struct sheet_reading){0};

    const struct sheet_row *total = NULL;
    for (size_t i = 0; i < sheet.row_count; i++) {
        const struct sheet_row *row = &sheet.rows[i];
        if (i + 1 == sheet.row_count && (row->says_total || !*row->cells[COLUMN_NAME]))
            total = row;
        else if (!add_member(members, &sheet, row, currency, error))
            return failf(error, error->code, _("Row %zu: %s"), row->number, error->message);
    }
    if (members->count == 0)
        return failf(error, ERROR_BAD_FILE, _("The file has no members below its header."));
    if (!check_names(members, error) || !check_sum(members, currency, error))
        return false;
    return !total || sheet_check_total(&sheet, total, (struct amount){0}, currency, error) ||
           failf(error, error->code, _("Row %zu: %s"), total->number, error->message);
}
