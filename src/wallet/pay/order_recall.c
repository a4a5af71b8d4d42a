/* The checks that keep an order from being paid twice. */
#include "wallet/pay/order.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "reader/ask/call.h"
#include "reader/prove/lines.h"
#include "store/forks.h"
#include "wallet/home/dating.h"
#include "wallet/pay/facts.h"
#include "wallet/pay/follow.h"

enum {
    OWN_LINES_MS = 30000
};

static struct salt salt_of(const struct order *order, const struct wallet *wallet)
{
    return salt_from_token(&wallet->link.pin.id, &wallet->key, order->token);
}

/* The payment with this salt that isn't known to be dead, one that has ended before any other. */
static bool find_by_salt(struct wallet *wallet, const struct salt *salt, struct digest *note)
{
    SCOPED(rows) rows =
        db_query(wallet->db,
                 "SELECT note FROM payments WHERE salt = ?1"
                 " AND status NOT IN (?2, ?3) ORDER BY status DESC, payment DESC",
                 db_blob(salt->bytes, SALT_SIZE), db_int(PAYMENT_REFUSED), db_int(PAYMENT_EXPIRED));
    bool found = rows_next(&rows);
    if (found)
        *note = rows_digest(&rows, 0);
    return found;
}

static bool row_matches(const struct order *order, const struct rows *rows, struct note *note)
{
    OWNED(event) *event = rows_event(rows, 0);
    return event && note_from_event(note, event, NULL) &&
           order_matches(order, note, rows_amount(rows, 1));
}

/*
 * Lists the payments that the order would repeat. The two minutes count from when this home
 * learned that one was paid, since until then its user can't have known.
 */
static void find_equal(const struct order *order, struct wallet *wallet, struct payment_list *list)
{
    SCOPED(rows) rows = db_query(wallet->db,
                                 "SELECT event, price FROM payments WHERE receiver = ?1"
                                 " AND (status = 0 OR (status = ?2 AND settled_at >= ?3))",
                                 db_key(&order->to.receiver), db_int(PAYMENT_PAID),
                                 db_int(clock_now() - REPEAT_WINDOW_S));
    struct note note;
    while (rows_next(&rows))
        if (row_matches(order, &rows, &note))
            ARRAY_PUSH(list->notes, list->count, note.id);
}

static bool block_repeats(const struct order *order, struct reader *reader, int64_t height,
                          const struct digest *note)
{
    OWNED(block) *block = reader_block(reader, height);
    const struct entry *entry = block ? block_booking(block, note) : NULL;
    return entry && order_matches(order, entry->note, (struct amount){0});
}

static int64_t repeat_window_start(struct reader *reader)
{
    struct dating dating = {call_node_epoch(reader)};
    return max_int64(dating_now(dating), circle_time(reader)) - REPEAT_WINDOW_S;
}

/* Whether another copy of the wallet has just made the same payment. */
static bool ledger_repeats(const struct order *order, struct wallet *wallet, struct reader *reader)
{
    SCOPED(rows) rows = db_query(
        wallet->db,
        "SELECT height, note FROM entries INDEXED BY entries_by_time WHERE circle = ?1 AND at >= ?2"
        " AND amount < 0 AND (type = 'xout' OR other = ?3)"
        " AND note NOT IN (SELECT note FROM payments)",
        db_int(reader_evidence(reader)->circle), db_int(repeat_window_start(reader)),
        db_text(key_hex(&order->to.receiver).text));
    while (rows_next(&rows)) {
        struct digest note = rows_digest(&rows, 1);
        if (block_repeats(order, reader, rows_int(&rows, 0), &note))
            return true;
    }
    return false;
}

static bool fail_as_repeat(const struct payment *earlier, struct error *error)
{
    if (!payment_status_is_open(earlier->status))
        return fail(error, ERROR_REPEAT);
    return failf(error, ERROR_REPEAT,
                 _("The same payment is still open, and may yet be paid. See \"krog payments\", or "
                   "add --again to make it once more."));
}

static bool check_repeats(const struct order *order, struct wallet *wallet, struct error *error)
{
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader)
        return false;
    SCOPED(payment_list) equal = {0};
    find_equal(order, wallet, &equal);
    for (size_t i = 0; i < equal.count; i++) {
        struct payment earlier;
        if (!payment_load(wallet, &equal.notes[i], &earlier, error))
            return false;
        if (earlier.status == PAYMENT_PAID || payment_status_is_open(earlier.status))
            return fail_as_repeat(&earlier, error);
    }
    if (ledger_repeats(order, wallet, reader))
        return fail(error, ERROR_REPEAT);
    return db_check(wallet->db, error);
}

static bool check_details(const struct order *order, const struct payment *earlier,
                          struct error *error)
{
    if (order_matches(order, &earlier->note, earlier->price))
        return true;
    return failf(error, ERROR_TOKEN_REUSED,
                 _("That token stands for another payment (note %s), so nothing new was paid. Use "
                   "a new token."),
                 digest_hex(&earlier->note.id).text);
}

/* What the ledger books for the token comes before any note of this home that is still open. */
static bool recall_token(const struct order *order, struct wallet *wallet, bool *found,
                         struct payment *earlier, struct error *error)
{
    struct salt salt = salt_of(order, wallet);
    if (!payment_adopt(wallet, &salt, order->token, found, earlier, error))
        return false;
    struct digest note;
    if (!*found && find_by_salt(wallet, &salt, &note)) {
        if (!payment_load(wallet, &note, earlier, error))
            return false;
        *found = !payment_status_is_dead(earlier->status);
    }
    return db_check(wallet->db, error) && (!*found || check_details(order, earlier, error));
}

bool order_recall_stored(const struct order *order, struct wallet *wallet, bool *found,
                         struct payment *earlier, struct error *error)
{
    *found = false;
    if (*order->token)
        return recall_token(order, wallet, found, earlier, error);
    return order->again || check_repeats(order, wallet, error);
}

/* Gives each open payment in the way the chance to end. True if one is in the way regardless. */
static bool move_rivals_on(const struct order *order, struct wallet *wallet,
                           struct patience patience)
{
    SCOPED(payment_list) rivals = {0};
    struct salt salt = salt_of(order, wallet);
    struct digest note;
    if (!*order->token)
        find_equal(order, wallet, &rivals);
    else if (find_by_salt(wallet, &salt, &note))
        ARRAY_PUSH(rivals.notes, rivals.count, note);

    for (size_t i = 0; i < rivals.count; i++) {
        struct payment payment;
        if (!payment_load(wallet, &rivals.notes[i], &payment, NULL))
            continue;
        payment_move_on(wallet, &payment, patience);
        if (!payment_status_is_dead(payment.status) && payment.status != PAYMENT_RETURNED)
            return true;
    }
    return false;
}

bool order_read_ledger(const struct order *order, struct wallet *wallet, struct patience patience,
                       struct balance *payer, struct error *error)
{
    *payer = wallet_balance(wallet, patience);
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader)
        return false;
    if (!payer->has_line)
        return true;
    int64_t since = *order->token ? 0 : max_int64(0, circle_time(reader) - REPEAT_WINDOW_S);
    struct error why = {0};
    if (!lines_fetch(reader, payer->line.height, since, NULL,
                     patience_share(patience, OWN_LINES_MS), &why) &&
        why.code == ERROR_STORAGE)
        return fail_as(error, &why);
    /* By a clock that is ahead, another copy's payment would look too old to be repeated. */
    bool needs_time = !*order->token &&
                      db_number(wallet->db,
                                "SELECT 1 FROM entries INDEXED BY entries_by_time WHERE circle = ?1"
                                " AND at >= ?2 AND amount < 0"
                                " AND note NOT IN (SELECT note FROM payments)",
                                db_int(reader_evidence(reader)->circle), db_int(since));
    return !needs_time || dating_learn(&(struct dating){0}, reader, &wallet->key, patience, error);
}

bool order_recall(const struct order *order, struct wallet *wallet, struct patience patience,
                  struct recollection *recollection, struct error *error)
{
    *recollection = (struct recollection){0};
    bool is_checked = *order->token || !order->again;
    if (is_checked && wallet->net && !move_rivals_on(order, wallet, patience) &&
        !order_read_ledger(order, wallet, patience, &recollection->payer, error))
        return false;
    return order_recall_stored(order, wallet, &recollection->found, &recollection->earlier, error);
}

bool order_may_have_note(const struct order *order, struct wallet *wallet)
{
    if (!*order->token)
        return false;
    struct salt salt = salt_of(order, wallet);
    bool found = find_by_salt(wallet, &salt, &(struct digest){0});
    return !db_check(wallet->db, NULL) || found;
}

/* Runs under the write lock, on stored statuses alone. `chosen` is the payment to follow. */
static bool insert_unless_repeated(const struct order *order, struct wallet *wallet,
                                   const struct note *note, const struct payment_details *details,
                                   struct digest *chosen, struct error *error)
{
    *chosen = note->id;
    if (db_number(wallet->db, "SELECT 1 FROM payments WHERE note = ?1", db_digest(&note->id)) ||
        find_by_salt(wallet, &note->salt, chosen))
        return true;
    SCOPED(payment_list) equal = {0};
    if (!*order->token && !order->again)
        find_equal(order, wallet, &equal);
    if (equal.count > 0)
        return fail(error, ERROR_REPEAT);
    if (!forks_check(reader_evidence(wallet->own_reader), error))
        return false;
    payment_insert(wallet, note, details);
    return true;
}

static bool read_own_note(const struct wallet *wallet, const struct event *event, struct note *note,
                          struct error *error)
{
    if (!note_from_event(note, event, error))
        return false;
    if (!digest_equal(&note->from_circle, &wallet->link.pin.id))
        return fail(error, ERROR_WRONG_CIRCLE);
    if (!key_equal(&note->payer, &wallet->key) || !event_is_authentic(event))
        return failf(error, ERROR_BAD_NOTE, _("That note isn't signed by this home's key."));
    return true;
}

bool order_record(const struct order *order, struct wallet *wallet, const struct event *note,
                  const struct event *quote, struct payment *payment, struct error *error)
{
    struct note read;
    if (!wallet_reader(wallet, error) || !read_own_note(wallet, note, &read, error))
        return false;
    struct payment_details details = {
        .note = note,
        .quote = quote,
        .price = order->price,
        .token = *order->token ? order->token : NULL,
        .memo = order->memo,
    };
    struct digest chosen;
    db_begin(wallet->db, DB_DURABLE);
    /* A refusal has written nothing, and a rollback would fail the caller's transaction. */
    bool is_admitted = insert_unless_repeated(order, wallet, &read, &details, &chosen, error);
    if (!db_commit(wallet->db, error) || !is_admitted)
        return false;

    if (!digest_equal(&chosen, &read.id))
        return payment_load(wallet, &chosen, payment, error) &&
               check_details(order, payment, error);
    /* The note is stored, so from here on nothing may look like a failure. */
    if (!payment_load(wallet, &chosen, payment, NULL))
        *payment = (struct payment){.note = read, .reason = ERROR_STORAGE};
    return true;
}
