#include "wallet/market/news.h"

#include "base/i18n.h"
#include "wallet/market/bills.h"
#include "wallet/market/inbox.h"

enum {
    BILLS_MAX = 100
};

static size_t count_open_bills(struct wallet *wallet)
{
    SCOPED(numbers) bills = {0};
    bills_list(wallet, &bills);
    size_t open = 0;
    for (size_t i = bills.count - min_size(bills.count, BILLS_MAX); i < bills.count; i++) {
        SCOPED(kept_letter) kept = {0};
        struct bill bill;
        open += letter_load(wallet, bills.items[i], &kept) && bill_of(&bill, wallet, &kept) &&
                bill.status == BILL_OPEN;
    }
    return open;
}

struct market_news market_news(struct wallet *wallet)
{
    return (struct market_news){
        .unread = (size_t)db_number(
            wallet->db, "SELECT count(*) FROM letters WHERE NOT is_read AND " LETTER_IS_WELCOME,
            db_key(&wallet->key)),
        .sealed = inbox_sealed(wallet),
        .open_bills = count_open_bills(wallet),
        .expiring = (size_t)db_number(
            wallet->db,
            "SELECT count(*) FROM listings WHERE author = ?1 AND circle = ?2 AND expires > ?3"
            " AND expires - ?3 < min(?4, (expires - created_at) / 2)",
            db_text(key_hex(&wallet->key).text), db_digest(&wallet->link.pin.id),
            db_int(clock_now()), db_int(REMINDED_S)),
    };
}

struct phrases market_news_phrases(struct market_news news)
{
    struct phrases lines = {0};
    size_t waiting = news.unread + news.sealed;
    if (waiting > 0)
        phrases_add(&lines,
                    phrase_format(ngettext("%zu new message (w)", "%zu new messages (w)", waiting),
                                  waiting));
    if (news.open_bills > 0)
        phrases_add(&lines, phrase_format(ngettext("%zu bill to pay (w)", "%zu bills to pay (w)",
                                                   news.open_bills),
                                          news.open_bills));
    if (news.expiring > 0)
        phrases_add(&lines, phrase_format(ngettext("%zu listing to renew (e)",
                                                   "%zu listings to renew (e)", news.expiring),
                                          news.expiring));
    return lines;
}

size_t market_newest(struct wallet *wallet, struct advert *adverts, size_t most)
{
    SCOPED(rows) rows = db_query(
        wallet->db,
        "SELECT listing FROM listings l INDEXED BY listings_by_age WHERE circle = ?1"
        " AND author != ?2 AND expires > ?3 AND EXISTS (SELECT 1 FROM roll"
        " WHERE account = author AND circle = ?1 AND is_member) ORDER BY published_at DESC",
        db_digest(&wallet->link.pin.id), db_text(key_hex(&wallet->key).text), db_int(clock_now()));
    size_t count = 0;
    while (count < most && rows_next(&rows))
        count += advert_load(wallet, rows_int(&rows, 0), &adverts[count]);
    return count;
}
