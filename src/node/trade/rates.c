#include "node/trade/rates.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "node/errands/desk.h"
#include "node/trade/ecb.h"

enum {
    FETCH_MS = 30000,
    FILE_EVERY_MS = 10 * MS_PER_SECOND,
    URL_EVERY_MS = SECONDS_PER_HOUR * MS_PER_SECOND,
    RETRY_FIRST_MS = 2000
};

bool rates_come_by_url(const char *source)
{
    return strstr(source, "://") != NULL;
}

static bool download(const char *source, const struct node_setup *setup, struct cancel *cancel,
                     struct buf *xml, struct error *error)
{
    struct url url;
    if (!url_parse(&url, source, URL_API, error) ||
        !url_is_allowed(&url, setup->allow_local, error))
        return false;
    OWNED(mailbox) *mailbox = mailbox_new(setup->net, setup->allow_local);
    net_call(mailbox, &url, "", NULL);
    SCOPED(message) message = {0};
    if (!net_wait(mailbox, patience_for(FETCH_MS, cancel), &message))
        message.fault = FAULT_SILENT;
    if (message.fault)
        return failf(error, ERROR_UNREACHABLE, _("Can't fetch %s: %s"), url.text,
                     fault_text(message.fault));
    if (message.status != API_OK)
        return failf(error, ERROR_UNREACHABLE, _("%s answers with status %d. Check the URL."),
                     url.text, message.status);
    buf_add(xml, buf_text(&message.body), message.body.length);
    return true;
}

bool rates_fetch(struct quote *rates, const char *source, const struct node_setup *setup,
                 struct cancel *cancel, struct error *error)
{
    SCOPED(buf) xml = {0};
    bool has_xml = rates_come_by_url(source) ? download(source, setup, cancel, &xml, error)
                                             : file_read(source, ECB_SIZE_MAX, &xml, error);
    return has_xml && ecb_parse(rates, buf_text(&xml), xml.length, error);
}

bool rates_store(struct db *db, const struct quote *rates, struct error *error)
{
    db_begin(db, DB_DURABLE);
    db_run(db, "DELETE FROM rates");
    for (size_t i = 0; i < rates->rate_count; i++)
        db_run(db, "INSERT INTO rates VALUES (?1, ?2, ?3)", db_text(rates->rates[i].currency.code),
               db_int(rates->rates[i].ppm), db_int(rates->source_at));
    return db_commit(db, error);
}

void rates_recall(struct db *db, struct quote *rates)
{
    SCOPED(rows) rows =
        db_query(db, "SELECT currency, ppm, published_at FROM rates ORDER BY rowid");
    rates->rate_count = 0;
    while (rates->rate_count < QUOTE_RATES_MAX && rows_next(&rows)) {
        struct rate *rate = &rates->rates[rates->rate_count];
        rate->ppm = rows_int(&rows, 1);
        rates->source_at = rows_int(&rows, 2);
        rates->rate_count += currency_parse(&rate->currency, rows_text(&rows, 0));
    }
}

struct day rates_day(const struct quote *rates)
{
    return (struct day){rates->source_at / SECONDS_PER_DAY};
}

bool rates_may_be_quoted(const struct quote *rates, const struct office *office, int64_t now)
{
    int64_t age = now - rates->source_at;
    return rates->rate_count > 0 &&
           (text_equal(office->rate_source, "sample") ||
            (age >= -SECONDS_PER_DAY && age <= (int64_t)RATES_AGE_MAX_DAYS * SECONDS_PER_DAY));
}

static bool are_same(const struct quote *a, const struct quote *b)
{
    if (a->rate_count != b->rate_count || a->source_at != b->source_at)
        return false;
    for (size_t i = 0; i < a->rate_count; i++)
        if (a->rates[i].ppm != b->rates[i].ppm ||
            !currency_equal(&a->rates[i].currency, &b->rates[i].currency))
            return false;
    return true;
}

static bool refresh(const struct desk *desk, struct db *db, struct error *error)
{
    struct quote fresh = {0};
    struct quote last = {0};
    if (!rates_fetch(&fresh, desk->setup->rates, desk->setup, desk->stop, error))
        return false;
    rates_recall(db, &last);
    if (are_same(&fresh, &last))
        return true;
    if (!rates_store(db, &fresh, error))
        return false;
    setup_log(desk->setup, _("Took the rates of %s."), day_text(rates_day(&fresh)).text);
    return true;
}

/* Gives whether they are out of date, and says so when they have just become that. */
static bool watch_age(const struct desk *desk, struct db *db, bool were_stale)
{
    OWNED(office) *office = ledger_share_office(desk->ledger);
    struct quote rates = {0};
    rates_recall(db, &rates);
    bool are_stale = rates.rate_count > 0 && !rates_may_be_quoted(&rates, office, clock_now());
    if (are_stale && !were_stale)
        setup_log(desk->setup,
                  _("The rates of %s aren't of the last %d days, so other currencies can't pay "
                    "this circle. Check --rates."),
                  day_text(rates_day(&rates)).text, RATES_AGE_MAX_DAYS);
    return are_stale;
}

void *rates_run(void *argument)
{
    struct desk *desk = argument;
    OWNED(db) *db = setup_connect(desk->setup);
    struct patience patience = desk_patience(desk, NEVER);
    int64_t every_ms = rates_come_by_url(desk->setup->rates) ? URL_EVERY_MS : FILE_EVERY_MS;
    bool are_stale = false;
    for (size_t failures = 0; db && !patience_is_over(patience);) {
        struct error error;
        failures = refresh(desk, db, &error) ? 0 : failures + 1;
        if (failures == 1 && !patience_is_over(patience))
            setup_log(desk->setup, _("Keeping the last rates: %s"), error.message);
        are_stale = watch_age(desk, db, are_stale);
        patience_sleep(patience,
                       failures > 0 ? backoff_ms(failures, RETRY_FIRST_MS, every_ms) : every_ms);
    }
    return NULL;
}
