#include "wallet/bill.h"

#include "base/hex.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/qr.h"
#include "base/text.h"
#include "core/amount_typed.h"
#include "wallet/circle.h"

#include <sodium.h>

enum {
    REF_BYTES = 8, /* the least that the protocol allows, for a smaller QR code */
    LIFE_MAX_S = 3650 * SECONDS_PER_DAY,
};

/* `amount` and `expires` are 0 for none. */
const char bill_schema_1[] =
    "CREATE TABLE requests ("
    "  request INTEGER PRIMARY KEY, ref TEXT NOT NULL UNIQUE, amount INTEGER NOT NULL,"
    "  expires INTEGER NOT NULL, memo TEXT NOT NULL, is_sale INTEGER NOT NULL,"
    "  created_at INTEGER NOT NULL);"
    "CREATE INDEX requests_with_memos ON requests (memo, ref) WHERE memo != '';";

const char *bill_status_name(enum bill_status status)
{
    static const char *const names[] = {
        [BILL_OPEN] = "open", [BILL_SHORT] = "short",     [BILL_PAID] = "paid",
        [BILL_OVER] = "over", [BILL_EXPIRED] = "expired",
    };
    return names[status];
}

bool bill_set_amount(struct bill_terms *terms, const char *typed, const struct currency *currency,
                     struct error *error)
{
    terms->amount.minor = 0;
    return !typed || !*typed ||
           amount_from_typed(&terms->amount, typed, currency, AMOUNT_POSITIVE, error);
}

/* 0 if it is no unit. */
static int64_t seconds_in(const char *unit)
{
    static const struct {
        const char *name;
        int64_t seconds;
    } units[] = {{"", 1},
                 {"s", 1},
                 {"m", SECONDS_PER_MINUTE},
                 {"min", SECONDS_PER_MINUTE},
                 {"h", SECONDS_PER_HOUR},
                 {"d", SECONDS_PER_DAY}};
    for (size_t i = 0; i < ARRAY_LEN(units); i++)
        if (text_equal(units[i].name, unit))
            return units[i].seconds;
    return 0;
}

bool bill_set_expiry(struct bill_terms *terms, const char *typed, int64_t now, struct error *error)
{
    AUTO_FREE char *text = text_trimmed(typed ? typed : "");
    terms->expires = 0;
    if (!*text)
        return true;
    AUTO_FREE char *digits = xstrndup(text, strspn(text, "0123456789"));
    AUTO_FREE char *unit = text_trimmed(text + strlen(digits));
    int64_t count = 0;
    int64_t life = text_to_int(digits, now + LIFE_MAX_S, &count) ? count * seconds_in(unit) : 0;
    if (!*unit && life > LIFE_MAX_S)
        life -= now;
    if (life <= 0 || life > LIFE_MAX_S)
        return failf(error, ERROR_BAD_TIME,
                     _("Say how long the request lasts, like 90s, 15m, 2h or 7d, or give a Unix "
                       "time. It must end within the next ten years."));
    terms->expires = now + life;
    return true;
}

struct bill bill_draft(const struct bill_terms *terms)
{
    uint8_t random[REF_BYTES];
    randombytes_buf(random, sizeof random);
    struct bill bill = {.terms = *terms, .created_at = clock_now()};
    hex_encode(bill.ref.text, random, sizeof random);
    return bill;
}

bool bill_store(struct wallet *wallet, struct bill *bill, struct error *error)
{
    const struct bill_terms *terms = &bill->terms;
    db_run(wallet->db, "INSERT INTO requests VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6)",
           db_text(bill->ref.text), db_amount(terms->amount), db_int(terms->expires),
           db_text(terms->memo), db_int(terms->is_sale), db_int(bill->created_at));
    bill->number = db_number(wallet->db, "SELECT last_insert_rowid()");
    return db_check(wallet->db, error);
}

/* Gives whether a payment that came in time isn't final yet. */
static bool add_up_payments(struct wallet *wallet, struct bill *bill)
{
    SCOPED(rows) rows =
        db_query(wallet->db,
                 "SELECT e.seq, e.amount, e.at, b.final FROM entries e INDEXED BY entries_by_ref"
                 " JOIN blocks b USING (circle, height) WHERE e.ref = ?1 AND e.circle = ?2"
                 " AND e.key = ?3 AND " PAYS_A_REQUEST,
                 db_text(bill->ref.text), own_circle_row(wallet), db_key(&wallet->key));
    bool is_awaited = false;
    while (rows_next(&rows)) {
        bool is_late = bill->terms.expires > 0 && rows_int(&rows, 2) > bill->terms.expires;
        if (!rows_int(&rows, 3)) {
            bill->is_arriving = true;
            is_awaited |= !is_late;
            continue;
        }
        bill->received.minor = min_int64(bill->received.minor + rows_int(&rows, 1), AMOUNT_MAX);
        if (is_late)
            bill->late.minor = min_int64(bill->late.minor + rows_int(&rows, 1), AMOUNT_MAX);
        bill->last_seq = max_int64(bill->last_seq, rows_int(&rows, 0));
    }
    return is_awaited;
}

static bool has_expired(struct wallet *wallet, const struct bill *bill)
{
    int64_t expires = bill->terms.expires;
    return expires > 0 && (clock_now() > expires || circle_time(wallet->own_reader) > expires);
}

static enum bill_status status_of(const struct bill *bill, bool is_past)
{
    int64_t asked = bill->terms.amount.minor;
    int64_t in_time = bill->received.minor - bill->late.minor;
    if (in_time > 0 && in_time >= asked)
        return asked > 0 && bill->received.minor > asked ? BILL_OVER : BILL_PAID;
    if (is_past)
        return BILL_EXPIRED;
    return in_time > 0 ? BILL_SHORT : BILL_OPEN;
}

bool bill_load(struct wallet *wallet, int64_t number, struct bill *bill)
{
    SCOPED(rows) rows = db_query(
        wallet->db,
        "SELECT ref, amount, expires, memo, is_sale, created_at FROM requests WHERE request = ?1",
        db_int(number));
    if (!wallet_reader(wallet, NULL) || !rows_next(&rows))
        return false;
    *bill = (struct bill){
        .number = number,
        .terms = {rows_amount(&rows, 1), rows_int(&rows, 2), .is_sale = rows_int(&rows, 4)},
        .created_at = rows_int(&rows, 5),
    };
    text_copy(bill->ref.text, sizeof bill->ref.text, rows_text(&rows, 0));
    text_copy(bill->terms.memo, sizeof bill->terms.memo, rows_text(&rows, 3));
    bool is_awaited = add_up_payments(wallet, bill);
    bill->status = status_of(bill, !is_awaited && has_expired(wallet, bill));
    return true;
}

bool bill_find(struct wallet *wallet, const char *ref, struct bill *bill)
{
    return bill_load(
        wallet,
        db_number(wallet->db, "SELECT request FROM requests WHERE ref = lower(?1)", db_text(ref)),
        bill);
}

void bills_list(struct wallet *wallet, size_t limit, struct numbers *list)
{
    SCOPED(rows) rows =
        db_query(wallet->db, "SELECT request FROM requests ORDER BY request DESC LIMIT ?1",
                 db_int((int64_t)min_size(limit, INT64_MAX)));
    while (rows_next(&rows))
        ARRAY_PUSH(list->items, list->count, rows_int(&rows, 0));
}

bool bill_has_ended(const struct bill *bill)
{
    return bill->status != BILL_OPEN && bill->status != BILL_SHORT;
}

struct amount bill_rest(const struct bill *bill)
{
    return (struct amount){max_int64(0, bill->terms.amount.minor - bill->received.minor)};
}

struct amount bill_excess(const struct bill *bill)
{
    return (struct amount){
        bill->status == BILL_OVER ? bill->received.minor - bill->terms.amount.minor : 0};
}

char *bill_link(struct wallet *wallet, const struct bill *bill)
{
    struct link link;
    if (!circle_address(wallet, &link, NULL))
        return NULL;
    link.amount = bill->status == BILL_SHORT ? bill_rest(bill) : bill->terms.amount;
    link.ref = bill->ref;
    link.expires = bill->terms.expires;
    text_copy(link.memo, sizeof link.memo, bill->terms.memo);
    return link_text(&link);
}

char *bill_picture(const struct wallet *wallet, const char *link)
{
    AUTO_FREE char *path = xasprintf("%s/request.png", wallet->folder);
    return qr_save(path, link, NULL) ? TAKE(path) : NULL;
}

struct phrase bill_asked(const struct bill *bill, const struct currency *currency)
{
    return bill->terms.amount.minor > 0 ? phrase_money(bill->terms.amount, currency)
                                        : phrase_format("%s", _("any amount"));
}

static struct phrase phrase_expired(const struct bill *bill, const struct currency *currency)
{
    if (bill->late.minor > 0)
        return phrase_format(_("Expired, but %s came too late"),
                             phrase_money(bill->late, currency).text);
    if (bill->received.minor > 0)
        return phrase_format(_("Expired with only %s paid"),
                             phrase_money(bill->received, currency).text);
    return phrase_format("%s", _("Expired"));
}

struct phrase bill_phrase(const struct bill *bill, const struct currency *currency)
{
    switch (bill->status) {
    case BILL_PAID:
        return phrase_format(_("Paid %s"), phrase_money(bill->received, currency).text);
    case BILL_OVER:
        return phrase_format(_("Paid, and %s over"),
                             phrase_money(bill_excess(bill), currency).text);
    case BILL_SHORT:
        return phrase_format(_("Short by %s"), phrase_money(bill_rest(bill), currency).text);
    case BILL_EXPIRED:
        return phrase_expired(bill, currency);
    default:
        return phrase_format("%s",
                             bill->is_arriving ? _("Open · a payment isn't final yet") : _("Open"));
    }
}
