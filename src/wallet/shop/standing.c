#include "wallet/shop/standing.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "keys/signer.h"
#include "store/evidence.h"
#include "wallet/history/history.h"

enum {
    WEEK = 7,
    FIRST_MONDAY = 4, /* of 1970 */
    MONTH_LENGTH = sizeof "2026-12" - 1,
};

#define SELECT_ORDERS                                                                \
    "SELECT name, link, price, currency, max, is_weekly, first, last, skipped FROM " \
    "standing_orders"

void standing_list_clear(struct standing_list *list)
{
    free(list->items);
    *list = (struct standing_list){0};
}

struct day standing_day(const struct standing_order *order)
{
    struct day first = order->days.first;
    if (order->is_weekly)
        return (struct day){first.number + WEEK * order->turn};
    int64_t into = first.number - period_around(first, PERIOD_MONTH, 0).first.number;
    struct period month = period_around(first, PERIOD_MONTH, (int)-order->turn);
    return (struct day){min_int64(month.first.number + into, month.last.number)};
}

bool standing_has_ended(const struct standing_order *order)
{
    return order->days.has_last && standing_day(order).number > order->days.last.number;
}

bool standing_is_due(const struct standing_order *order, struct day today)
{
    return !standing_has_ended(order) && standing_day(order).number <= today.number;
}

/* Its month, or its week's Monday: so an order made anew for another day doesn't pay it again. */
static struct day_text period_of(const struct standing_order *order)
{
    struct day day = standing_day(order);
    if (order->is_weekly)
        return day_text((struct day){day.number - (day.number + WEEK - FIRST_MONDAY) % WEEK});
    struct day_text month = day_text(day);
    month.text[MONTH_LENGTH] = '\0';
    return month;
}

/* A name may grow as it is folded, so the token has its digest. */
static struct phrase token_of(const struct standing_order *order)
{
    AUTO_FREE char *folded = text_folded(order->name);
    struct digest id = digest_of_fields(folded, digest_hex(&order->to.pin.id).text,
                                        key_hex(&order->to.receiver).text, NULL);
    return phrase_format("standing/%s/%s/%zu", digest_hex(&id).text, period_of(order).text,
                         order->attempt);
}

struct order standing_payment(const struct standing_order *order)
{
    struct order payment = {.to = order->to, .price = order->price, .max = order->max};
    text_copy(payment.token, sizeof payment.token, token_of(order).text);
    text_copy(payment.memo, sizeof payment.memo,
              phrase_format("%s, %s", order->name, day_text(standing_day(order)).text).text);
    return payment;
}

static void pass_paid_turns(struct standing_order *order, struct wallet *wallet)
{
    order->attempt = 1;
    for (struct reader *reader = wallet_reader(wallet, NULL); reader;) {
        struct evidence *evidence = reader_evidence(reader);
        struct salt salt =
            salt_from_token(&wallet->link.pin.id, &wallet->key, token_of(order).text);
        struct digest note;
        if (evidence_salt_booking(evidence, &wallet->key, &salt, &note) == 0)
            return;
        int64_t returned = evidence_bookings(evidence, &note).xundo;
        bool came_back = returned > 0 && returned <= history_final_height(wallet);
        order->attempt = came_back ? order->attempt + 1 : 1;
        order->turn += !came_back;
    }
}

void standing_advance(struct standing_order *order, struct wallet *wallet)
{
    order->turn++;
    pass_paid_turns(order, wallet);
}

static bool read_row(struct standing_order *order, struct wallet *wallet, const struct rows *rows)
{
    *order = (struct standing_order){
        .price = rows_amount(rows, 2),
        .max = rows_amount(rows, 4),
        .is_weekly = rows_int(rows, 5),
        .days = {true, rows_int(rows, 7) > 0, {rows_int(rows, 6)}, {rows_int(rows, 7)}},
        .turn = rows_int(rows, 8),
    };
    text_copy(order->name, sizeof order->name, rows_text(rows, 0));
    if (!link_parse(&order->to, rows_text(rows, 1), true, NULL) ||
        !currency_parse(&order->currency, rows_text(rows, 3)))
        return false;
    pass_paid_turns(order, wallet);
    return true;
}

void standing_read(struct standing_list *list, struct wallet *wallet)
{
    standing_list_clear(list);
    SCOPED(rows) rows = db_query(wallet->db, SELECT_ORDERS " ORDER BY folded");
    struct standing_order order;
    while (rows_next(&rows))
        if (read_row(&order, wallet, &rows))
            ARRAY_PUSH(list->items, list->count, order);
}

bool standing_find(struct standing_order *order, struct wallet *wallet, const char *name,
                   struct error *error)
{
    AUTO_FREE char *trimmed = text_trimmed(name);
    SCOPED(rows) rows =
        db_query(wallet->db, SELECT_ORDERS " WHERE folded = folded(?1)", db_text(trimmed));
    return (rows_next(&rows) && read_row(order, wallet, &rows)) ||
           (db_check(wallet->db, error) &&
            failf(error, ERROR_NOT_FOUND,
                  _("No standing order has that name. \"krog standing\" lists them.")));
}

size_t standing_count_due(struct wallet *wallet)
{
    SCOPED(standing_list) list = {0};
    standing_read(&list, wallet);
    struct day today = list.count > 0 ? calendar_today(wallet) : (struct day){0};
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++)
        count += standing_is_due(&list.items[i], today);
    return count;
}

static bool read_every(bool *is_weekly, const char *typed, struct error *error)
{
    AUTO_FREE char *trimmed = text_trimmed(typed ? typed : "month");
    AUTO_FREE char *word = text_folded(trimmed);
    *is_weekly = text_equal(word, "week") || text_equal(word, _("week"));
    return *is_weekly || text_equal(word, "month") || text_equal(word, _("month")) ||
           failf(error, ERROR_USAGE, _("It is paid every \"week\" or every \"month\". Say which."));
}

static bool read_days(struct period *days, const struct standing_terms *terms, struct day today,
                      struct error *error)
{
    if (!period_between(days, terms->first ? terms->first : "today", terms->last, today, error))
        return false;
    return (days->has_first && days->first.number >= today.number - STANDING_BACK_DAYS_MAX) ||
           failf(error, ERROR_BAD_TIME,
                 _("A standing order starts at most %d days ago. Check its first day."),
                 STANDING_BACK_DAYS_MAX);
}

bool standing_add(struct wallet *wallet, const struct standing_terms *terms,
                  const struct order *payment, const struct currency *currency, struct error *error)
{
    AUTO_FREE char *safe = text_safe(terms->name);
    AUTO_FREE char *name = text_trimmed(safe);
    bool is_weekly;
    struct period days;
    if (!*name || strlen(name) >= STANDING_NAME_SIZE)
        return failf(error, ERROR_BAD_NAME,
                     _("A standing order's name has 1 to %d bytes, such as rent."),
                     STANDING_NAME_SIZE - 1);
    if (!text_keeps_secrets(name, &wallet->key, error) ||
        !read_every(&is_weekly, terms->every, error) ||
        !read_days(&days, terms, calendar_today(wallet), error))
        return false;
    if (db_number(wallet->db, "SELECT count(*) FROM standing_orders") >= STANDING_ORDERS_MAX)
        return failf(error, ERROR_TOO_LARGE,
                     _("A home keeps %d standing orders. Remove one, or use a payroll."),
                     STANDING_ORDERS_MAX);
    struct link to = link_to_member(&payment->to, &payment->to.receiver);
    AUTO_FREE char *link = link_text(&to);
    bool is_new = db_run(wallet->db,
                         "INSERT OR IGNORE INTO standing_orders"
                         " VALUES (folded(?1), ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, 0)",
                         db_text(name), db_text(link), db_amount(payment->price),
                         db_text(currency->code), db_amount(payment->max), db_int(is_weekly),
                         db_int(days.first.number), db_int(days.has_last ? days.last.number : 0));
    return db_check(wallet->db, error) &&
           (is_new || failf(error, ERROR_EXISTS,
                            _("Another standing order has that name. Remove it first, or choose a "
                              "different one.")));
}

bool standing_remove(struct wallet *wallet, const struct standing_order *order, struct error *error)
{
    db_run(wallet->db, "DELETE FROM standing_orders WHERE folded = folded(?1)",
           db_text(order->name));
    return db_check(wallet->db, error);
}

bool standing_skip(struct wallet *wallet, struct standing_order *order, struct error *error)
{
    db_run(wallet->db, "UPDATE standing_orders SET skipped = ?2 WHERE folded = folded(?1)",
           db_text(order->name), db_int(order->turn + 1));
    standing_advance(order, wallet);
    return db_check(wallet->db, error);
}

struct phrase standing_terms_phrase(const struct standing_order *order)
{
    return phrase_format(order->is_weekly ? _("%s a week") : _("%s a month"),
                         phrase_money(order->price, &order->currency).text);
}

struct phrase standing_state_phrase(const struct standing_order *order, struct day today)
{
    if (standing_has_ended(order))
        return phrase_of(_("ended"));
    return phrase_format(standing_is_due(order, today) ? _("due since %s") : _("next on %s"),
                         day_text(standing_day(order)).text);
}
