#include "wallet/pay/payment.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "keys/signer.h"
#include "store/evidence.h"
#include "wallet/pay/facts.h"

enum outcome payment_outcome(const struct payment *payment)
{
    if (payment->status == PAYMENT_PAID)
        return OUTCOME_DONE;
    if (payment_status_is_open(payment->status))
        return payment->reason == ERROR_FORK ? OUTCOME_FORK : OUTCOME_UNKNOWN;
    return payment->reason == ERROR_TOKEN_REUSED ? OUTCOME_USAGE : OUTCOME_FAILED;
}

enum outcome payment_doubt(enum error_code code)
{
    bool is_local = code == ERROR_STORAGE || code == ERROR_IN_USE || code == ERROR_SYSTEM;
    return is_local ? OUTCOME_UNKNOWN : error_outcome(code);
}

static bool read_row(struct wallet *wallet, const struct digest *note, struct payment *payment,
                     struct error *error)
{
    SCOPED(rows) rows = db_query(wallet->db,
                                 "SELECT event, status, reason, price, token, stored_at,"
                                 " settled_at, text FROM payments LEFT JOIN memos USING (note)"
                                 " WHERE note = ?1",
                                 db_digest(note));
    if (!rows_next(&rows))
        return db_check(wallet->db, error) && fail(error, ERROR_NOT_FOUND);
    *payment = (struct payment){
        .status = (enum payment_status)rows_int(&rows, 1),
        .reason = error_from_name(rows_text(&rows, 2)),
        .price = rows_amount(&rows, 3),
        .has_token = !rows_is_null(&rows, 4),
        .stored_at = rows_int(&rows, 5),
        .settled_at = rows_int(&rows, 6),
    };
    text_copy(payment->memo, sizeof payment->memo, rows_text(&rows, 7));
    OWNED(event) *event = rows_event(&rows, 0);
    if (!event || !note_from_event(&payment->note, event, NULL) ||
        payment->status > PAYMENT_RETURNED)
        return failf(error, ERROR_STORAGE,
                     _("A payment in %s is damaged. Restore the home from a backup."),
                     wallet->folder);
    return true;
}

static enum error_code reason_for_return(struct reader *reader, const struct digest *note)
{
    int64_t height = evidence_bookings(reader_evidence(reader), note).xundo;
    OWNED(block) *block = reader_block(reader, height);
    const struct entry *entry = block ? block_entry(block, ENTRY_XUNDO, note) : NULL;
    return entry ? entry->reason : ERROR_NONE;
}

static enum error_code reason_for(struct reader *reader, const struct payment *payment,
                                  const struct payment_facts *facts)
{
    switch (payment->status) {
    case PAYMENT_PENDING:
        return payment->reason;
    case PAYMENT_REFUSED:
        return facts->rival == SEEN_FINAL ? ERROR_DUPLICATE : payment->reason;
    case PAYMENT_EXPIRED:
        return circle_time(reader) > clock_now() + NOTE_EARLY_S ? ERROR_CLOCK : ERROR_EXPIRED;
    case PAYMENT_RETURNED:
        return reason_for_return(reader, &payment->note.id);
    default:
        return ERROR_NONE;
    }
}

/* If this write is lost, the same evidence gives the same verdict again. */
static void remember_end(struct wallet *wallet, struct payment *payment)
{
    payment->settled_at = clock_now();
    db_begin(wallet->db, DB_REPEATABLE);
    db_run(wallet->db,
           "UPDATE payments SET status = ?2, reason = ?3, settled_at = ?4"
           " WHERE note = ?1 AND status = 0",
           db_digest(&payment->note.id), db_int(payment->status),
           db_text(error_name(payment->reason)), db_int(payment->settled_at));
    if (!db_commit(wallet->db, NULL))
        payment->settled_at = 0;
}

static bool judge(struct wallet *wallet, struct reader *reader, struct payment *payment,
                  struct error *error)
{
    struct payment_facts facts;
    if (!facts_gather(wallet, &payment->note, payment->has_token, &facts, error))
        return false;
    facts.refusal = payment->reason;
    payment->status = verdict_of(&facts);
    payment->reason = reason_for(reader, payment, &facts);
    if (!payment_status_is_open(payment->status))
        remember_end(wallet, payment);
    return true;
}

static void describe_own_side(struct reader *reader, struct payment *payment)
{
    const struct note *note = &payment->note;
    struct evidence *evidence = reader_evidence(reader);
    SCOPED(rows) still = db_hold_still(evidence->db);
    struct bookings bookings = evidence_bookings(evidence, &note->id);
    payment->height = note->crosses ? bookings.xout : bookings.pay;
    payment->is_superseded =
        payment->status == PAYMENT_REFUSED && payment->reason == ERROR_DUPLICATE &&
        evidence_salt_booking(evidence, &note->payer, &note->salt, &(struct digest){0}) > 0;

    payment->is_post_dated =
        payment->status == PAYMENT_PENDING &&
        note->created_at > max_int64(clock_now(), circle_time(reader)) + NOTE_EARLY_S;

    const struct office *office = reader_office(reader);
    if (!office)
        return;
    payment->currency = office->currency;
    payment->witnesses = office->signer_count;
    payment->copies.relays = office->relay_count;
    struct stored_block block;
    if (payment->height > 0 && evidence_find(evidence, payment->height, &block)) {
        payment->copies = reader_copies(reader, payment->height);
        rows_clear(&still);
        payment->confirmed = reader_confirmed(reader, &block.head);
        payment->witnesses = reader_office_at(reader, payment->height)->signer_count;
    }
}

static void describe_other_side(struct wallet *wallet, struct payment *payment)
{
    if (!payment->note.has_quote)
        payment->to_currency = payment->currency;
    struct reader *other =
        payment->note.crosses ? facts_other_reader(wallet, &payment->note, NULL) : NULL;
    if (!other || !reader_office(other))
        return;
    payment->to_currency = reader_office(other)->currency;
    payment->to_height = evidence_bookings(reader_evidence(other), &payment->note.id).xin;
}

bool payment_load(struct wallet *wallet, const struct digest *note, struct payment *payment,
                  struct error *error)
{
    struct reader *reader = wallet_reader(wallet, error);
    struct payment loaded;
    if (!reader || !read_row(wallet, note, &loaded, error))
        return false;
    if (payment_status_is_open(loaded.status) && !judge(wallet, reader, &loaded, error))
        return false;
    describe_own_side(reader, &loaded);
    describe_other_side(wallet, &loaded);
    if (!db_check(wallet->db, error))
        return false;
    *payment = loaded;
    return true;
}

struct event *payment_event(struct wallet *wallet, const struct digest *note)
{
    SCOPED(rows) rows =
        db_query(wallet->db, "SELECT event FROM payments WHERE note = ?1", db_digest(note));
    return rows_next(&rows) ? rows_event(&rows, 0) : NULL;
}

struct event *payment_quote(struct wallet *wallet, const struct digest *note)
{
    SCOPED(rows) rows =
        db_query(wallet->db, "SELECT quote FROM payments WHERE note = ?1", db_digest(note));
    return rows_next(&rows) ? rows_event(&rows, 0) : NULL;
}

static char *event_text(const struct event *event)
{
    struct buf text = {0};
    if (event)
        json_put_event(&text, NULL, event);
    return text.data;
}

void payment_insert(struct wallet *wallet, const struct note *note,
                    const struct payment_details *details)
{
    AUTO_FREE char *event = event_text(details->note);
    AUTO_FREE char *quote = event_text(details->quote);
    db_run(wallet->db,
           "INSERT INTO payments (note, event, salt, receiver, to_circle, amount, to_amount, price,"
           " quote, token, stored_at)"
           " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) ON CONFLICT DO NOTHING",
           db_digest(&note->id), db_text(event), db_blob(note->salt.bytes, SALT_SIZE),
           db_key(&note->receiver), db_digest(&note->to_circle.id), db_amount(note->amount),
           db_amount(note->to_amount), db_amount(details->price), db_text(quote),
           db_text(details->token), db_int(clock_now()));
    if (details->memo && *details->memo)
        db_run(wallet->db, "INSERT OR IGNORE INTO memos VALUES (?1, ?2)", db_digest(&note->id),
               db_text(details->memo));
}

void payment_note_refusal(struct wallet *wallet, const struct digest *note, enum error_code reason)
{
    /* In the end a node calls every refused note expired, which says less. */
    db_run(wallet->db,
           "UPDATE payments SET reason = ?2 WHERE note = ?1 AND status = 0"
           " AND (reason IS NULL OR (reason != ?2 AND ?2 != 'expired'))",
           db_digest(note), db_text(error_name(reason)));
}

bool payment_adopt(struct wallet *wallet, const struct salt *salt, const char *token, bool *found,
                   struct payment *payment, struct error *error)
{
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader)
        return false;
    struct digest note;
    int64_t height = evidence_salt_booking(reader_evidence(reader), &wallet->key, salt, &note);
    *found = height > 0;
    if (!*found)
        return db_check(wallet->db, error);

    OWNED(block) *block = reader_block(reader, height);
    const struct entry *entry = block ? block_booking(block, &note) : NULL;
    if (!entry)
        return fail(error, ERROR_STORAGE);
    db_begin(wallet->db, DB_REPEATABLE);
    payment_insert(wallet, entry->note,
                   &(struct payment_details){.note = entry->note_event, .token = token});
    return db_commit(wallet->db, error) && payment_load(wallet, &note, payment, error);
}

void payment_list_clear(struct payment_list *list)
{
    free(list->notes);
    *list = (struct payment_list){0};
}

bool payments_list(struct wallet *wallet, enum payment_choice choice, size_t limit,
                   struct payment_list *list, struct error *error)
{
    static const char all[] = "SELECT note FROM (SELECT payment, note FROM payments"
                              " ORDER BY payment DESC LIMIT ?1) ORDER BY payment";
    static const char open[] = "SELECT note FROM (SELECT payment, note FROM payments"
                               " WHERE status = 0 ORDER BY payment DESC LIMIT ?1) ORDER BY payment";
    SCOPED(rows) rows = db_query(wallet->db, choice == PAYMENTS_OPEN ? open : all,
                                 db_int((int64_t)min_size(limit, INT64_MAX)));
    while (rows_next(&rows))
        ARRAY_PUSH(list->notes, list->count, rows_digest(&rows, 0));
    return db_check(wallet->db, error);
}

bool memo_from_typed(char memo[MEMO_SIZE], const char *typed, struct error *error)
{
    AUTO_FREE char *safe = text_safe(typed);
    if (strlen(safe) >= MEMO_SIZE)
        return failf(error, ERROR_TOO_LARGE, _("A memo has at most %d bytes. Shorten it."),
                     MEMO_SIZE - 1);
    if (!text_keeps_secrets(safe, NULL, error))
        return false;
    text_copy(memo, MEMO_SIZE, safe);
    return true;
}

bool label_set(struct wallet *wallet, const struct digest *note, const char *text,
               struct error *error)
{
    char memo[MEMO_SIZE];
    if (!memo_from_typed(memo, text, error))
        return false;
    if (*memo)
        db_run(wallet->db, "INSERT OR REPLACE INTO memos VALUES (?1, ?2)", db_digest(note),
               db_text(memo));
    else
        db_run(wallet->db, "DELETE FROM memos WHERE note = ?1", db_digest(note));
    return db_check(wallet->db, error);
}
