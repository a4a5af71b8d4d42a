#include "wallet/payroll/payroll.h"

#include "base/file.h"
#include "base/i18n.h"
#include "formats/sheet.h"

enum {
    COLUMN_TO,
    COLUMN_AMOUNT,
    COLUMN_MEMO
};

static const struct sheet_column columns[] = {
    [COLUMN_TO] = {.name = "to"},
    [COLUMN_AMOUNT] = {.name = "amount", .is_amount = true},
    [COLUMN_MEMO] = {.name = "memo", .optional = true},
};

static bool read_order(struct order *order, struct wallet *wallet, const struct sheet_row *row,
                       struct patience patience, struct error *error)
{
    const char *amount = row->cells[COLUMN_AMOUNT];
    const char *memo = row->cells[COLUMN_MEMO];
    if (!*row->cells[COLUMN_TO])
        return failf(error, ERROR_USAGE,
                     _("It names nobody to pay. Fill in the column \"to\", or remove the row."));
    if (!order_address(order, wallet, row->cells[COLUMN_TO], error))
        return false;
    const struct office *office = order_office(order, wallet, patience, error);
    return office && order_set_price(order, *amount ? amount : NULL, &office->currency, error) &&
           (!*memo || order_set_memo(order, memo, error));
}

bool payroll_read(struct batch *batch, struct wallet *wallet, const char *path,
                  struct patience patience, struct error *error)
{
    SCOPED(buf) file = {0};
    SCOPED(sheet) sheet = {0};
    if (!file_read(path, SHEET_SIZE_MAX, &file, error) ||
        !sheet_parse(&sheet, buf_text(&file), file.length, columns, ARRAY_LEN(columns), error))
        return false;
    if (sheet.row_count == 0)
        return failf(error, ERROR_BAD_FILE,
                     _("The file has a header, but no payments. Add a row for each below it."));
    for (size_t i = 0; i < sheet.row_count; i++) {
        const struct sheet_row *row = &sheet.rows[i];
        struct order order = {0};
        if (!read_order(&order, wallet, row, patience, error) ||
            !batch_add(batch, wallet, &order, row->number, error))
            return batch_blame(batch, row->number, error);
    }
    return true;
}
