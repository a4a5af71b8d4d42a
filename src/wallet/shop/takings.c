#include "wallet/shop/takings.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/amount_typed.h"
#include "wallet/history/refund.h"

enum {
    PAYER_WIDTH = 24,
    PIECES_MAX = 999
};

void takings_clear(struct takings *takings)
{
    numbers_clear(&takings->payments);
    *takings = (struct takings){0};
}

static void add_to(struct amount *sum, struct amount amount)
{
    sum->minor = min_int64(sum->minor + amount.minor, AMOUNT_MAX);
}

static void add_sale(struct takings *takings, struct wallet *wallet, int64_t number)
{
    struct payment_request sale;
    takings->sales++;
    if (request_load(wallet, number, &sale))
        add_to(&takings->lacking, request_rest(&sale));
}

void takings_read(struct takings *takings, struct wallet *wallet, const struct calendar *calendar,
                  int64_t now)
{
    takings->day = calendar_day(calendar, now);
    struct interval day = calendar_interval(calendar, period_around(takings->day, PERIOD_DAY, 0));
    SCOPED(rows) rows = db_query(
        wallet->db,
        "SELECT e.seq, e.amount, e.note, r.is_sale * r.request,"
        " row_number() OVER (PARTITION BY e.ref) = 1 FROM entries e INDEXED BY entries_by_time"
        " CROSS JOIN blocks b USING (circle, height) LEFT JOIN requests r USING (ref)"
        " WHERE e.circle = ?1 AND e.key = ?2 AND e.at >= ?3 AND e.at < ?4"
        " AND (b.final OR (r.is_sale IS NOT 1 AND e.height < " FINAL_HEIGHT ")) AND " PAYS_A_REQUEST
        " ORDER BY e.seq DESC",
        own_circle_row(wallet), db_key(&wallet->key), db_int(day.from), db_int(day.until));
    while (rows_next(&rows)) {
        if (!rows_int(&rows, 3)) {
            add_to(&takings->other, rows_amount(&rows, 1));
            continue;
        }
        struct digest note = rows_digest(&rows, 2);
        ARRAY_PUSH(takings->payments.items, takings->payments.count, rows_int(&rows, 0));
        if (rows_int(&rows, 4))
            add_sale(takings, wallet, rows_int(&rows, 3));
        add_to(&takings->total, rows_amount(&rows, 1));
        add_to(&takings->refunded, refunds_recall(wallet, &note).paid);
    }
}

static bool read_item(struct amount *cost, const char *item, const struct currency *currency,
                      struct error *error)
{
    size_t digits = strspn(item, "0123456789 ");
    bool has_count = digits > 0 && item[digits] && strchr("xX*", item[digits]);
    AUTO_FREE char *spaced = xstrndup(item, digits);
    AUTO_FREE char *count_text = text_trimmed(spaced);
    int64_t count = 1;
    if (has_count && (!text_to_int(count_text, PIECES_MAX, &count) || count == 0))
        return failf(error, ERROR_BAD_AMOUNT, _("Put a count from 1 to %d before the x."),
                     PIECES_MAX);
    if (!amount_from_typed(cost, has_count ? item + digits + 1 : item, currency, AMOUNT_POSITIVE,
                           error))
        return false;
    cost->minor *= count;
    return true;
}

bool takings_add_up(struct amount *price, const char *typed, const struct currency *currency,
                    struct error *error)
{
    *price = (struct amount){0};
    do {
        AUTO_FREE char *item = xstrndup(typed, strcspn(typed, "+"));
        struct amount cost;
        if (!read_item(&cost, item, currency, error))
            return false;
        if (!amount_add(price, *price, cost))
            return failf(error, ERROR_BAD_AMOUNT,
                         _("That adds up to more than any circle can book."));
        typed += strlen(item);
    } while (*typed++ == '+');
    return true;
}

struct phrase takings_verdict(const struct payment_request *sale, const char *payer,
                              const struct currency *currency)
{
    if (sale->status == REQUEST_SHORT)
        return phrase_format(_("SHORT %s"), phrase_amount(request_rest(sale), currency).text);
    if (sale->status != REQUEST_PAID && sale->status != REQUEST_OVER)
        return (struct phrase){""};
    struct phrase paid = phrase_format(_("PAID %s"), phrase_amount(sale->received, currency).text);
    AUTO_FREE char *name = text_fitted(payer, PAYER_WIDTH);
    return *name ? phrase_format("%s · %s", paid.text, name) : paid;
}
