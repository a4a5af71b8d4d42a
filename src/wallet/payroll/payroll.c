#include "wallet/payroll/payroll.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"

const struct sheet_form payroll_form = {
    .columns[PAYROLL_TO] = {"to", .also = "name|full name|payee|pay to|recipient|receiver|"
                                          "beneficiary|employee|member|contact|address|key|npub|"
                                          "pubkey|link|prejemnik|komu|ime|ime in priimek"},
    .columns[PAYROLL_AMOUNT] = {"amount", .is_amount = true,
                                .also = "amount due|net amount|net pay|sum|znesek"},
    .columns[PAYROLL_MEMO] = {"memo", .optional = true,
                              .also = "note|notes|description|comment|purpose|opomba|namen"},
    .columns[PAYROLL_MESSAGE] = {"message", .optional = true, .also = "sporocilo"},
    .may_lack_header = true,
};

/* The prices of the rows so far. */
struct price_tally {
    struct amount sum;
    struct currency currency;
    bool is_mixed; /* or too large, so that no total can be checked */
};

static bool add_payment(struct batch *batch, struct price_tally *tally, struct wallet *wallet,
                        const struct sheet *sheet, const struct sheet_row *row,
                        struct patience patience, struct error *error)
{
    const char *memo = row->cells[PAYROLL_MEMO];
    struct order order = {0};
    if (!*row->cells[PAYROLL_TO])
        return failf(error, ERROR_USAGE,
                     _("It names nobody to pay. Fill in the column \"to\", or remove the row."));
    if (!order_address(&order, wallet, row->cells[PAYROLL_TO], error))
        return false;
    const struct office *office = order_office(&order, wallet, patience, error);
    if (!office)
        return false;
    const struct currency *currency = &office->currency;
    if (!sheet_amount(&order.price, sheet, row, PAYROLL_AMOUNT, currency, AMOUNT_POSITIVE, error) ||
        (!*row->cells[PAYROLL_AMOUNT] && !order_set_price(&order, NULL, currency, error)) ||
        (*memo && !order_set_memo(&order, memo, error)) ||
        !order_set_message(&order, row->cells[PAYROLL_MESSAGE], &wallet->key, error))
        return false;
    tally->is_mixed |= (*tally->currency.code && !currency_equal(&tally->currency, currency)) ||
                       !amount_add(&tally->sum, tally->sum, order.price);
    tally->currency = *currency;
    return batch_add(batch, wallet, &order, row->number, error);
}

static bool check_total(const struct price_tally *tally, const struct sheet *sheet,
                        const struct sheet_row *row, struct error *error)
{
    if (tally->is_mixed)
        return failf(error, ERROR_BAD_FILE,
                     _("A total over several currencies can't be checked. Remove the row."));
    return sheet_check_total(sheet, row, tally->sum, &tally->currency, error);
}

/* A last row that says "Total" is one, unless a contact has that name. */
static bool add_row(struct batch *batch, struct price_tally *tally, struct wallet *wallet,
                    const struct sheet *sheet, size_t index, struct patience patience,
                    struct error *error)
{
    const struct sheet_row *row = &sheet->rows[index];
    if (row->says_total && index > 0 && index + 1 == sheet->row_count) {
        struct order order = {0};
        struct error why;
        if (!*row->cells[PAYROLL_TO] ||
            !order_address(&order, wallet, row->cells[PAYROLL_TO], &why))
            return check_total(tally, sheet, row, error);
        if (check_total(tally, sheet, row, &why))
            return failf(error, ERROR_BAD_FILE,
                         _("It could be the total, or a payment to the contact of that name. "
                           "Remove the row, or move it up."));
    }
    return add_payment(batch, tally, wallet, sheet, row, patience, error);
}

bool payroll_read(struct batch *batch, struct wallet *wallet, const char *path,
                  const char *encoding, struct patience patience, struct error *error)
{
    SCOPED(buf) file = {0};
    SCOPED(sheet) sheet = {0};
    if (!file_read(path, SHEET_SIZE_MAX, &file, error) ||
        !sheet_read(&sheet, (struct sheet_file){buf_text(&file), file.length, encoding},
                    &payroll_form, error))
        return false;
    if (sheet.row_count == 0)
        return failf(error, ERROR_BAD_FILE,
                     _("The file has a header, but no payments. Add a row for each below it."));
    struct price_tally tally = {0};
    for (size_t i = 0; i < sheet.row_count; i++) {
        if (add_row(batch, &tally, wallet, &sheet, i, patience, error))
            continue;
        /* A contact isn't found if a letter of the name was misread. */
        AUTO_FREE char *read_as = sheet_reading_say_encoding(&sheet.reading);
        if (read_as)
            error_setf(error, error->code, "%s %s", error->message, read_as);
        return batch_blame(batch, sheet.rows[i].number, error);
    }
    batch->reading = sheet.reading;
    sheet.reading = (struct sheet_reading){0};
    return true;
}
