#include "wallet/shop/takings.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/amount_typed.h"
#include "wallet/history/pages.h"
#include "wallet/history/refund.h"

enum {
    PAYER_WIDTH = 24,
    PIECES_MAX = 999
};

void takings_clear(struct takings *takings)
{
    numbers_clear(&takings->entries);
    numbers_clear(&takings->strays);
    numbers_clear(&takings->open);
    *takings = (struct takings){0};
}

static void read_entries(struct takings *takings, struct wallet *wallet, struct interval interval)
{
    struct totals totals = {0};
    int64_t final_height = history_final_height(wallet);
    SCOPED(books) books = books_open(wallet, interval);
    SCOPED(rows) rows = history_rows(wallet, interval);
    while (rows_next(&rows)) {
        struct posting posting = posting_from_row(wallet, &rows);
        enum heading heading = books_place(&books, &posting).heading;
        if (posting.height > final_height || heading > HEADING_UNMATCHED)
            continue;
        totals_add(&totals, heading, posting.amount);
        ARRAY_PUSH(takings->entries.items, takings->entries.count, posting.seq);
        if (heading == HEADING_UNMATCHED && refund_is_possible(&posting) &&
            refunds_recall(wallet, &posting.note).paid.minor < posting.amount.minor)
            ARRAY_PUSH(takings->strays.items, takings->strays.count, posting.seq);
    }
    takings->sales = totals.of[HEADING_SALES];
    takings->refunds = amount_negated(totals.of[HEADING_REFUNDS]);
    takings->net = totals_net(&totals);
    takings->unmatched = totals.of[HEADING_UNMATCHED];
    takings->sale_count = (size_t)db_number(
        wallet->db,
        "SELECT count(DISTINCT " SALE_OF_E ") FROM entries e INDEXED BY entries_by_time"
        " WHERE e.circle = ?1 AND e.key = ?2 AND e.at >= ?3 AND e.at < ?4 AND e.height <= ?5",
        own_circle_row(wallet), db_key(&wallet->key), db_int(interval.from), db_int(interval.until),
        db_int(final_height));
}

void takings_read_open(struct takings *takings, struct wallet *wallet, struct interval interval)
{
    SCOPED(rows) rows = db_query(wallet->db,
                                 "SELECT request FROM requests WHERE created_at >= ?1"
                                 " AND created_at < ?2 ORDER BY created_at, request",
                                 db_int(interval.from), db_int(interval.until));
    struct payment_request request;
    while (rows_next(&rows) && request_load(wallet, rows_int(&rows, 0), &request)) {
        if (request_has_ended(&request) && request.status != REQUEST_OVER)
            continue;
        ARRAY_PUSH(takings->open.items, takings->open.count, request.number);
        int64_t rest = request.status == REQUEST_SHORT ? request_rest(&request).minor : 0;
        takings->lacking.minor = min_int64(takings->lacking.minor + rest, AMOUNT_MAX);
        takings->excess.minor =
            min_int64(takings->excess.minor + request_excess(&request).minor, AMOUNT_MAX);
    }
}

void takings_read(struct takings *takings, struct wallet *wallet, const struct calendar *calendar,
                  struct period period)
{
    struct interval interval = calendar_interval(calendar, period);
    takings_clear(takings);
    takings->period = period;
    read_entries(takings, wallet, interval);
    takings_read_open(takings, wallet, interval);
}

void summary_of_takings(struct summary *summary, const struct takings *takings,
                        const struct currency *currency)
{
    summary->title = xasprintf(_("Takings: %s"), period_phrase(takings->period).text);
    summary_add(summary, TONE_FACT, _("Sales"), "%s", phrase_money(takings->sales, currency).text);
    summary_add(summary, TONE_FACT, _("Refunds"), "%s",
                phrase_money(takings->refunds, currency).text);
    summary_add(summary, TONE_FIGURE, _("Net"), "%s", phrase_money(takings->net, currency).text);
    summary_add(summary, takings->strays.count > 0 ? TONE_WARNING : TONE_FACT, _("Unmatched"), "%s",
                phrase_money(takings->unmatched, currency).text);
}

static void add_open(struct buf *out, const struct takings *takings, struct wallet *wallet,
                     const struct calendar *calendar)
{
    struct currency currency = wallet_currency(wallet);
    const struct html_column columns[] = {{_("Day"), false},
                                          {_("Request"), false},
                                          {_("Memo"), false},
                                          {_("Status"), false},
                                          {_("Amount"), true}};
    html_element(out, "h2", NULL, _("Still open"));
    struct html_table table = html_table_begin(out, columns, ARRAY_LEN(columns));
    struct payment_request request;
    for (size_t i = 0; i < takings->open.count; i++)
        if (request_load(wallet, takings->open.items[i], &request))
            html_table_row(
                &table, NULL,
                (const char *[]){day_text(calendar_day(calendar, request.created_at)).text,
                                 request.ref.text, request.terms.memo,
                                 request_phrase(&request, &currency).text,
                                 request_asked(&request, &currency).text});
    html_table_end(&table);
}

void takings_page(struct buf *out, const struct takings *takings, struct wallet *wallet,
                  const struct calendar *calendar, bool is_complete)
{
    struct currency currency = wallet_currency(wallet);
    SCOPED(summary) summary = {0};
    summary_of_takings(&summary, takings, &currency);
    page_begin(out, wallet, _("Takings"), takings->period);
    if (!is_complete)
        html_element(out, "p", "warning", _("Incomplete: some entries may be missing."));
    buf_add_text(out, "<dl class=\"figures\">\n");
    for (size_t i = 0; i < summary.count; i++)
        page_add_figure(out, summary.lines[i].label, summary.lines[i].text);
    buf_add_text(out, "</dl>\n");
    if (takings->open.count > 0)
        add_open(out, takings, wallet, calendar);
    SCOPED(books) books = books_open(wallet, calendar_interval(calendar, takings->period));
    struct html_table table = page_begin_entries(out);
    struct posting posting;
    for (size_t i = 0; i < takings->entries.count; i++)
        if (history_posting(wallet, takings->entries.items[i], &posting))
            page_add_entry(&table, &books, calendar, &posting);
    html_table_end(&table);
    html_end(out);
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
