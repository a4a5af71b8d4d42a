/* Sending bills, one or a spreadsheet's worth. */
#include "wallet/market/bills.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "formats/amount_typed.h"
#include "wallet/pay/payment.h"
#include "wallet/pay/post.h"
#include "wallet/payroll/payroll.h"

#include <string.h>

struct phrase billings_repeats(const struct billings *billings)
{
    size_t count = 0;
    for (size_t i = 0; i < billings->count; i++)
        count += billings->items[i].is_repeat;
    return count == 0 ? phrase_of("")
                      : phrase_format(_("Billed before, and so not again: %zu of %zu."), count,
                                      billings->count);
}

void billings_clear(struct billings *billings)
{
    free(billings->items);
    *billings = (struct billings){0};
}

bool billing_set_terms(struct billing *billing, struct wallet *wallet, const char *amount,
                       const char *memo, struct error *error)
{
    struct currency currency = wallet_currency(wallet);
    return amount_from_typed(&billing->terms.amount, amount, &currency, AMOUNT_POSITIVE, error) &&
           memo_from_typed(billing->terms.memo, memo, error);
}

struct phrase billing_phrase(const struct billing *billing, struct wallet *wallet)
{
    struct currency currency = wallet_currency(wallet);
    struct person person = person_recall(wallet, &billing->to.pin.id, &billing->to.receiver);
    return phrase_format("%15s  %s%s%s%s", phrase_money(billing->terms.amount, &currency).text,
                         billing->is_repeat ? _("(billed already) ") : "",
                         person_label(&person).text, *billing->terms.memo ? " · " : "",
                         billing->terms.memo);
}

static bool read_row(struct billing *billing, struct wallet *wallet, const struct sheet *sheet,
                     const struct sheet_row *row, struct error *error)
{
    struct order order = {0};
    struct currency currency = wallet_currency(wallet);
    if (!order_address(&order, wallet, row->cells[PAYROLL_TO], error) ||
        !sheet_amount(&billing->terms.amount, sheet, row, PAYROLL_AMOUNT, &currency,
                      AMOUNT_POSITIVE, error))
        return false;
    billing->to = order.to;
    const char *memo = row->cells[*row->cells[PAYROLL_MEMO] ? PAYROLL_MEMO : PAYROLL_MESSAGE];
    return (billing->terms.amount.minor > 0 ||
            failf(error, ERROR_USAGE, _("How much? Give an amount in %s, like 12.50."),
                  currency.code)) &&
           memo_from_typed(billing->terms.memo, memo, error);
}

static int compare_marks(const void *a, const void *b)
{
    const struct billing *const *first = a;
    const struct billing *const *second = b;
    int order = memcmp(&(*first)->mark, &(*second)->mark, sizeof(struct digest));
    return order ? order : (*first > *second) - (*first < *second);
}

/* A row's place in the file is no part of its mark, but equal rows are counted. */
static void mark_rows(struct billings *billings, const char *round)
{
    AUTO_FREE struct billing **sorted = xcalloc(billings->count, sizeof(struct billing *));
    for (size_t i = 0; i < billings->count; i++) {
        struct billing *row = sorted[i] = &billings->items[i];
        row->is_row = true;
        AUTO_FREE char *terms = xasprintf("%lld|%zu|%s", (long long)row->terms.amount.minor,
                                          strlen(row->terms.memo), row->terms.memo);
        row->mark = digest_of_fields(key_hex(&row->to.receiver).text, terms, round, NULL);
    }
    array_sort(sorted, billings->count, sizeof(struct billing *), compare_marks);
    struct digest last = {0};
    for (size_t i = 0; i < billings->count; i++) {
        if (digest_equal(&sorted[i]->mark, &last))
            sorted[i]->mark = digest_of(&sorted[i - 1]->mark, sizeof last);
        else
            last = sorted[i]->mark;
    }
}

/* Takes up the bill that was written for its row, if there is one. */
static void recall(struct billing *billing, struct wallet *wallet)
{
    SCOPED(rows) rows = db_query(wallet->db, "SELECT ref, letter FROM billed WHERE mark = ?1",
                                 db_digest(billing->is_row ? &billing->mark : NULL));
    billing->is_repeat =
        rows_next(&rows) && request_find(wallet, rows_text(&rows, 0), &billing->request);
    if (billing->is_repeat)
        billing->id = rows_digest(&rows, 1);
}

bool billings_read(struct billings *billings, struct wallet *wallet, const char *path,
                   const char *encoding, const char *round, struct error *error)
{
    SCOPED(buf) file = {0};
    SCOPED(sheet) sheet = {0};
    if (!file_read(path, SHEET_SIZE_MAX, &file, error) ||
        !sheet_read(&sheet, (struct sheet_file){buf_text(&file), file.length, encoding},
                    &payroll_form, error))
        return false;
    struct currency currency = wallet_currency(wallet);
    struct amount sum = {0};
    for (size_t i = 0; i < sheet.row_count; i++) {
        const struct sheet_row *row = &sheet.rows[i];
        struct billing billing = {0};
        bool is_total = row->says_total && i > 0 && i + 1 == sheet.row_count;
        if (is_total ? !sheet_check_total(&sheet, row, sum, &currency, error)
                     : !read_row(&billing, wallet, &sheet, row, error))
            return failf(error, error->code, _("Row %zu: %s"), row->number, error->message);
        if (!amount_add(&sum, sum, billing.terms.amount))
            return fail(error, ERROR_BAD_AMOUNT);
        if (!is_total)
            ARRAY_PUSH(billings->items, billings->count, billing);
    }
    if (billings->count == 0)
        return failf(error, ERROR_BAD_FILE, _("The file has no bills. Add a row for each."));
    mark_rows(billings, round ? round : "");
    for (size_t i = 0; i < billings->count; i++)
        recall(&billings->items[i], wallet);
    return db_check(wallet->db, error);
}

static bool write_one(struct billing *billing, struct wallet *wallet, const struct signer *signer,
                      struct error *error)
{
    recall(billing, wallet); /* another run may have written it since it was read */
    if (billing->is_repeat)
        return true;
    billing->request = request_draft(&billing->terms);
    if (!request_store(wallet, &billing->request, error))
        return false;
    AUTO_FREE char *link = request_link(wallet, &billing->request);
    AUTO_FREE char *text = xasprintf("%s\n%s", billing->terms.memo, link);
    if (!link_parse(&(struct link){0}, text, wallet->allow_local, NULL))
        return failf(error, ERROR_USAGE, _("A bill's memo can't hold a link. Leave it out."));
    if (!post_write(wallet, signer, &billing->to, text, &billing->id, error))
        return false;
    db_run(wallet->db, "INSERT INTO billed VALUES (?1, ?2, ?3, ?4, ?5)",
           db_text(billing->request.ref.text), db_digest(&billing->to.pin.id),
           db_text(key_hex(&billing->to.receiver).text), db_digest(&billing->id),
           db_digest(billing->is_row ? &billing->mark : NULL));
    return true;
}

bool billings_write(struct billing *billings, size_t count, struct wallet *wallet,
                    const struct signer *signer, struct error *error)
{
    db_begin(wallet->db, DB_DURABLE);
    for (size_t i = 0; i < count; i++) {
        if (!write_one(&billings[i], wallet, signer, error)) {
            db_rollback(wallet->db);
            return false;
        }
    }
    return db_commit(wallet->db, error);
}
