#include "wallet/shop/requests.h"

#include "base/file.h"
#include "base/hex.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "formats/amount_typed.h"
#include "keys/signer.h"
#include "wallet/home/circle.h"

#include <sodium.h>

enum {
    REF_BYTES = 8, /* the least that the protocol allows, for a smaller QR code */
    LIFE_MAX_S = 3650 * SECONDS_PER_DAY,
};

const char *request_status_name(enum request_status status)
{
    static const char *const names[] = {
        [REQUEST_OPEN] = "open", [REQUEST_SHORT] = "short",     [REQUEST_PAID] = "paid",
        [REQUEST_OVER] = "over", [REQUEST_EXPIRED] = "expired",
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
    uint8_t random[REF_BYTES];
    randombytes_buf(random, sizeof random);
    struct payment_request request = {.terms = *terms, .created_at = clock_now()};
    hex_encode(request.ref.text, random, sizeof random);
    return request;
}

bool request_store(struct wallet *wallet, struct payment_request *request, struct error *error)
{
    const struct request_terms *terms = &request->terms;
    if (!text_keeps_secrets(terms->memo, &wallet->key, error))
        return false;
    db_run(wallet->db, "INSERT INTO requests VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6)",
           db_text(request->ref.text), db_amount(terms->amount), db_int(terms->expires),
           db_text(terms->memo), db_int(terms->is_sale), db_int(request->created_at));
    request->number = db_number(wallet->db, "SELECT last_insert_rowid()");
    return db_check(wallet->db, error);
}

/* Gives whether a payment that came in time isn't final yet. */
static bool add_up_payments(struct wallet *wallet, struct payment_request *request)
{
    SCOPED(rows) rows =
        db_query(wallet->db,
                 "SELECT e.seq, e.amount, e.at, b.final FROM entries e INDEXED BY entries_by_ref"
                 " JOIN blocks b USING (circle, height) WHERE e.ref = ?1 AND e.circle = ?2"
                 " AND e.key = ?3 AND " PAYS_A_REQUEST,
                 db_text(request->ref.text), own_circle_row(wallet), db_key(&wallet->key));
    bool is_awaited = false;
    while (rows_next(&rows)) {
        bool is_late = request->terms.expires > 0 && rows_int(&rows, 2) > request->terms.expires;
        if (!rows_int(&rows, 3)) {
            request->is_arriving = true;
            is_awaited |= !is_late;
            continue;
        }
        request->received.minor =
            min_int64(request->received.minor + rows_int(&rows, 1), AMOUNT_MAX);
        if (is_late)
            request->late.minor = min_int64(request->late.minor + rows_int(&rows, 1), AMOUNT_MAX);
        request->last_seq = max_int64(request->last_seq, rows_int(&rows, 0));
    }
    return is_awaited;
}

static bool has_expired(struct wallet *wallet, const struct payment_request *request)
{
    int64_t expires = request->terms.expires;
    return expires > 0 && (clock_now() > expires || circle_time(wallet->own_reader) > expires);
}

static enum request_status status_of(const struct payment_request *request, bool is_past)
{
    int64_t asked = request->terms.amount.minor;
    int64_t in_time = request->received.minor - request->late.minor;
    if (in_time > 0 && in_time >= asked)
        return asked > 0 && request->received.minor > asked ? REQUEST_OVER : REQUEST_PAID;
    if (is_past)
        return REQUEST_EXPIRED;
    return in_time > 0 ? REQUEST_SHORT : REQUEST_OPEN;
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
    bool is_awaited = add_up_payments(wallet, request);
    request->status = status_of(request, !is_awaited && has_expired(wallet, request));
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
    SCOPED(rows) rows =
        db_query(wallet->db, "SELECT request FROM requests ORDER BY request DESC LIMIT ?1",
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
    return (struct amount){max_int64(0, request->terms.amount.minor - request->received.minor)};
}

struct amount request_excess(const struct payment_request *request)
{
    return (struct amount){request->status == REQUEST_OVER
                               ? request->received.minor - request->terms.amount.minor
                               : 0};
}

char *request_link(struct wallet *wallet, const struct payment_request *request)
{
    struct link link;
    if (!circle_address(wallet, &link, NULL))
        return NULL;
    link.amount = request->status == REQUEST_SHORT ? request_rest(request) : request->terms.amount;
    link.ref = request->ref;
    link.expires = request->terms.expires;
    text_copy(link.memo, sizeof link.memo, request->terms.memo);
    return link_text(&link);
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
    case REQUEST_PAID:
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
