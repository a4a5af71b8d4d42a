#include "wallet/shop/requests.h"

#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/amount_typed.h"
#include "keys/signer.h"
#include "wallet/history/refund.h"
#include "wallet/home/circle.h"

#include <sodium.h>

enum {
    LIFE_MAX_S = 3650 * SECONDS_PER_DAY,
};

const char *request_status_name(enum request_status status)
{
    static const char *const names[] = {
        [REQUEST_OPEN] = "open", [REQUEST_SHORT] = "short",     [REQUEST_PAID] = "paid",
        [REQUEST_OVER] = "over", [REQUEST_EXPIRED] = "expired", [REQUEST_CANCELLED] = "cancelled",
    };
    return names[status];
}

bool request_set_amount(struct request_terms *terms, const char *typed,
                        const struct currency *currency, struct error *error)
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

bool request_set_expiry(struct request_terms *terms, const char *typed, int64_t now,
                        struct error *error)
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

struct payment_request request_draft(const struct request_terms *terms)
{
    return (struct payment_request){
        .ref = pay_code_ref(randombytes_random()), .terms = *terms, .created_at = clock_now()};
}

bool request_store(struct wallet *wallet, struct payment_request *request, struct error *error)
{
    const struct request_terms *terms = &request->terms;
    if (!text_keeps_secrets(terms->memo, &wallet->key, error))
        return false;
    /* A code's ref is short enough to come up twice, also at another till of the key. */
    while (db_number(wallet->db,
                     "SELECT 1 FROM requests WHERE ref = ?1"
                     " UNION ALL SELECT 1 FROM entries WHERE ref = ?1",
                     db_text(request->ref.text)))
        request->ref = pay_code_ref(randombytes_random());
    db_run(wallet->db, "INSERT INTO requests VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6)",
           db_text(request->ref.text), db_amount(terms->amount), db_int(terms->expires),
           db_text(terms->memo), db_int(terms->is_sale), db_int(request->created_at));
    request->number = db_number(wallet->db, "SELECT last_insert_rowid()");
    return db_check(wallet->db, error);
}

/* The final column says whether it was matched by hand. */
static struct rows query_payments(struct wallet *wallet, const struct payment_request *request)
{
    return db_query(wallet->db,
                    "SELECT e.seq, e.amount, e.at, e.height, e.note,"
                    " b.final OR (m.seq NOTNULL AND e.height < " FINAL_HEIGHT "), m.seq NOTNULL"
                    " FROM (SELECT seq FROM entries INDEXED BY entries_by_ref WHERE ref = ?3"
                    " UNION SELECT seq FROM matches WHERE ref = ?3) s CROSS JOIN entries e"
                    " ON e.circle = ?1 AND e.key = ?2 AND e.seq = s.seq CROSS JOIN blocks b"
                    " USING (circle, height) LEFT JOIN matches m ON m.seq = e.seq"
                    " WHERE " SALE_OF_E " = ?3 ORDER BY e.seq",
                    own_circle_row(wallet), db_key(&wallet->key), db_text(request->ref.text));
}

void request_payments(struct wallet *wallet, const struct payment_request *request,
                      struct numbers *entries)
{
    SCOPED(rows) rows = query_payments(wallet, request);
    while (rows_next(&rows))
        ARRAY_PUSH(entries->items, entries->count, rows_int(&rows, 0));
}

/* The payments that came in time, and their refunds. */
struct sale_tally {
    struct sale_change {
        int64_t height;
        int64_t minor;
    } * changes;
    size_t count;
    bool is_awaited; /* one of them isn't final yet */
};

static void sale_tally_clear(struct sale_tally *tally)
{
    free(tally->changes);
}

static void add_to(struct amount *sum, struct amount amount)
{
    sum->minor = min_int64(sum->minor + amount.minor, AMOUNT_MAX);
}

static void add_up_payments(struct wallet *wallet, struct payment_request *request,
                            struct sale_tally *tally)
{
    SCOPED(rows) rows = query_payments(wallet, request);
    while (rows_next(&rows)) {
        int64_t expires = rows_int(&rows, 6) ? 0 : request->terms.expires;
        bool is_late = expires > 0 && rows_int(&rows, 2) > expires;
        if (!rows_int(&rows, 5)) {
            request->is_arriving = true;
            tally->is_awaited |= !is_late;
            continue;
        }
        struct digest note = rows_digest(&rows, 4);
        struct refunds refunds = refunds_recall(wallet, &note);
        add_to(&request->received, rows_amount(&rows, 1));
        add_to(&request->refunded, refunds.paid);
        request->last_seq = rows_int(&rows, 0);
        if (is_late) {
            add_to(&request->late, rows_amount(&rows, 1));
            continue;
        }
        struct sale_change paid = {rows_int(&rows, 3), rows_int(&rows, 1)};
        struct sale_change back = {refunds.height, -refunds.paid.minor};
        ARRAY_PUSH(tally->changes, tally->count, paid);
        ARRAY_PUSH(tally->changes, tally->count, back);
    }
}

static int compare_changes(const void *a, const void *b)
{
    const struct sale_change *first = a;
    const struct sale_change *second = b;
    if (first->height != second->height)
        return first->height < second->height ? -1 : 1;
    return (first->minor < second->minor) - (first->minor > second->minor);
}

/* A part that is refunded is owed again, but no refund reopens a sale that was paid in full. */
static bool was_settled(struct sale_tally *tally, struct amount asked)
{
    array_sort(tally->changes, tally->count, sizeof *tally->changes, compare_changes);
    int64_t kept = 0;
    for (size_t i = 0; i < tally->count; i++) {
        kept = max_int64(kept + tally->changes[i].minor, 0);
        if (kept > 0 && kept >= asked.minor)
            return true;
    }
    return false;
}

static int64_t kept_of(const struct payment_request *request)
{
    return max_int64(request->received.minor - request->refunded.minor, 0);
}

static bool has_expired(struct wallet *wallet, const struct payment_request *request)
{
    int64_t expires = request->terms.expires;
    return expires > 0 && (clock_now() > expires || circle_time(wallet->own_reader) > expires);
}

static enum request_status status_of(struct wallet *wallet, const struct payment_request *request,
                                     struct sale_tally *tally)
{
    struct amount asked = request->terms.amount;
    if (db_number(wallet->db, "SELECT 1 FROM cancellations WHERE ref = ?1",
                  db_text(request->ref.text)))
        return REQUEST_CANCELLED;
    if (was_settled(tally, asked))
        return asked.minor > 0 && kept_of(request) > asked.minor ? REQUEST_OVER : REQUEST_PAID;
    if (!tally->is_awaited && has_expired(wallet, request))
        return REQUEST_EXPIRED;
    return kept_of(request) > request->late.minor ? REQUEST_SHORT : REQUEST_OPEN;
}

bool request_load(struct wallet *wallet, int64_t number, struct payment_request *request)
{
    SCOPED(rows) rows = db_query(
        wallet->db,
        "SELECT ref, amount, expires, memo, is_sale, created_at FROM requests WHERE request = ?1",
        db_int(number));
    if (!wallet_reader(wallet, NULL) || !rows_next(&rows))
        return false;
    *request = (struct payment_request){
        .number = number,
        .terms = {rows_amount(&rows, 1), rows_int(&rows, 2), .is_sale = rows_int(&rows, 4)},
        .created_at = rows_int(&rows, 5),
    };
    text_copy(request->ref.text, sizeof request->ref.text, rows_text(&rows, 0));
    text_copy(request->terms.memo, sizeof request->terms.memo, rows_text(&rows, 3));
    SCOPED(sale_tally) tally = {0};
    add_up_payments(wallet, request, &tally);
    request->status = status_of(wallet, request, &tally);
    return true;
}

bool request_find(struct wallet *wallet, const char *ref, struct payment_request *request)
{
    return request_load(
        wallet,
        db_number(wallet->db, "SELECT request FROM requests WHERE ref = lower(?1)", db_text(ref)),
        request);
}

void requests_list(struct wallet *wallet, size_t limit, struct numbers *list)
{
    SCOPED(rows) rows = db_query(
        wallet->db, "SELECT request FROM requests ORDER BY created_at DESC, request DESC LIMIT ?1",
        db_int((int64_t)min_size(limit, INT64_MAX)));
    while (rows_next(&rows))
        ARRAY_PUSH(list->items, list->count, rows_int(&rows, 0));
}

bool request_has_ended(const struct payment_request *request)
{
    return request->status != REQUEST_OPEN && request->status != REQUEST_SHORT;
}

struct amount request_rest(const struct payment_request *request)
{
    int64_t rest = request->terms.amount.minor - kept_of(request);
    return (struct amount){request_has_ended(request) ? 0 : max_int64(rest, 0)};
}

struct amount request_excess(const struct payment_request *request)
{
    return (struct amount){
        request->status == REQUEST_OVER ? kept_of(request) - request->terms.amount.minor : 0};
}

static bool make_link(struct link *link, struct wallet *wallet,
                      const struct payment_request *request)
{
    if (!circle_address(wallet, link, NULL))
        return false;
    link->amount = request->status == REQUEST_SHORT ? request_rest(request) : request->terms.amount;
    link->ref = request->ref;
    link->expires = request->terms.expires;
    text_copy(link->memo, sizeof link->memo, request->terms.memo);
    return true;
}

char *request_link(struct wallet *wallet, const struct payment_request *request)
{
    struct link link;
    return make_link(&link, wallet, request) ? link_text(&link) : NULL;
}

struct pay_code request_pay_code(struct wallet *wallet, const struct payment_request *request)
{
    struct link link;
    return make_link(&link, wallet, request) ? pay_code_of(&link) : (struct pay_code){0};
}

char *request_short_link(struct wallet *wallet, const struct payment_request *request)
{
    struct link link;
    return make_link(&link, wallet, request) ? short_link_text(&link) : NULL;
}

char *request_picture(const struct wallet *wallet, const struct qr *qr)
{
    SCOPED(buf) png = {0};
    qr_add_png(&png, qr);
    AUTO_FREE char *path = xasprintf("%s/request.png", wallet->folder);
    return file_jot(path, png.data, png.length, NULL) ? TAKE(path) : NULL;
}

struct phrase request_asked(const struct payment_request *request, const struct currency *currency)
{
    return request->terms.amount.minor > 0 ? phrase_money(request->terms.amount, currency)
                                           : phrase_of(_("any amount"));
}

static struct phrase phrase_expired(const struct payment_request *request,
                                    const struct currency *currency)
{
    if (request->late.minor > 0)
        return phrase_format(_("Expired, but %s came too late"),
                             phrase_money(request->late, currency).text);
    if (request->received.minor > 0)
        return phrase_format(_("Expired with only %s paid"),
                             phrase_money(request->received, currency).text);
    return phrase_of(_("Expired"));
}

struct phrase request_phrase(const struct payment_request *request, const struct currency *currency)
{
    switch (request->status) {
    case REQUEST_CANCELLED:
        return phrase_of(_("Cancelled"));
    case REQUEST_PAID:
        if (request->refunded.minor > 0)
            return phrase_format(_("Paid %s, and %s refunded"),
                                 phrase_money(request->received, currency).text,
                                 phrase_amount(request->refunded, currency).text);
        return phrase_format(_("Paid %s"), phrase_money(request->received, currency).text);
    case REQUEST_OVER:
        return phrase_format(_("Paid, and %s over"),
                             phrase_money(request_excess(request), currency).text);
    case REQUEST_SHORT:
        return phrase_format(_("Short by %s"), phrase_money(request_rest(request), currency).text);
    case REQUEST_EXPIRED:
        return phrase_expired(request, currency);
    default:
        return phrase_of(request->is_arriving ? _("Open · a payment isn't final yet") : _("Open"));
    }
}
