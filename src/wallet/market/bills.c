#include "wallet/market/bills.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/prose.h"
#include "base/text.h"
#include "store/evidence.h"
#include "wallet/pay/payment.h"

const char *bill_status_name(enum bill_status status)
{
    static const char *const names[] = {[BILL_OPEN] = "open",
                                        [BILL_PAYING] = "paying",
                                        [BILL_PAID] = "paid",
                                        [BILL_EXPIRED] = "expired"};
    return names[status];
}

/* The same request in a reminder is the same bill. */
static struct phrase token_of(const struct bill *bill, size_t turn)
{
    return phrase_format("bill/%s/%s/%zu", key_hex(&bill->link.receiver).text,
                         *bill->link.ref.text ? bill->link.ref.text : digest_hex(&bill->id).text,
                         turn);
}

static struct salt salt_of(const struct bill *bill, const struct wallet *wallet, size_t turn)
{
    return salt_from_token(&wallet->link.pin.id, &wallet->key, token_of(bill, turn).text);
}

/*
 * A part, or money that came back, has used its token. The ledger tells every copy which is next.
 */
static size_t next_turn(const struct bill *bill, struct wallet *wallet)
{
    size_t turn = 1;
    for (struct reader *reader = wallet_reader(wallet, NULL); reader; turn++) {
        struct evidence *evidence = reader_evidence(reader);
        struct salt salt = salt_of(bill, wallet, turn);
        struct digest note;
        if (evidence_salt_booking(evidence, &wallet->key, &salt, &note) == 0)
            break;
        int64_t returned = evidence_bookings(evidence, &note).xundo;
        if (returned > history_final_height(wallet))
            break;
    }
    return turn;
}

static void add_note(struct bill *bill, const struct note *note, bool is_paid)
{
    if (!digest_equal(&note->to_circle.id, &bill->link.pin.id))
        return;
    if (!is_paid) {
        bill->status = BILL_PAYING;
        return;
    }
    bill->paid.minor = min_int64(bill->paid.minor + note->to_amount.minor, AMOUNT_MAX);
    if (note->created_at < bill->at)
        bill->paid_before.minor =
            min_int64(bill->paid_before.minor + note->to_amount.minor, AMOUNT_MAX);
}

/* This home's payments know best. The ledger adds those of other copies of the wallet. */
static void add_up(struct bill *bill, struct wallet *wallet, size_t turn)
{
    struct salt salt = salt_of(bill, wallet, turn);
    const char *ref = *bill->link.ref.text ? bill->link.ref.text : NULL;
    SCOPED(rows) own =
        db_query(wallet->db,
                 "SELECT note FROM payments WHERE receiver = ?1"
                 " AND (salt = ?2 OR instr(event, '\"' || ?3 || '\"'))",
                 db_key(&bill->link.receiver), db_blob(salt.bytes, SALT_SIZE), db_text(ref));
    while (rows_next(&own)) {
        struct digest id = rows_digest(&own, 0);
        struct payment payment;
        if (!payment_load(wallet, &id, &payment, NULL))
            bill->status = BILL_PAYING; /* a damaged store must not allow more */
        else if (payment.status <= PAYMENT_PAID)
            add_note(bill, &payment.note, payment.status == PAYMENT_PAID);
    }
    SCOPED(rows) others = db_query(
        wallet->db,
        "SELECT note, height, type = 'pay' AND height <= " FINAL_HEIGHT
        " OR EXISTS (SELECT 1 FROM bookings WHERE note = b.note AND type IN ('xin', 'xdone'))"
        " FROM bookings b WHERE circle = ?1 AND payer = ?2 AND type IN ('pay', 'xout') AND note IN"
        " (SELECT note FROM bookings WHERE salt = ?3 UNION SELECT note FROM entries"
        "  INDEXED BY entries_by_ref WHERE ref = ?4 AND other = ?5)"
        " AND note NOT IN (SELECT note FROM payments)"
        " AND NOT EXISTS (SELECT 1 FROM bookings WHERE note = b.note AND type = 'xundo')",
        own_circle_row(wallet), db_key(&wallet->key), db_blob(salt.bytes, SALT_SIZE), db_text(ref),
        db_text(key_hex(&bill->link.receiver).text));
    while (rows_next(&others)) {
        struct digest id = rows_digest(&others, 0);
        struct note note;
        if (booked_note(wallet->own_reader, rows_int(&others, 1), &id, &note))
            add_note(bill, &note, rows_int(&others, 2));
        else
            bill->status = BILL_PAYING;
    }
}

/* By how much a reminder asks for less than an earlier bill with its ref. */
static int64_t left_out(const struct bill *bill, struct wallet *wallet, const struct key *sender)
{
    if (!*bill->link.ref.text || bill->paid_before.minor == 0)
        return 0;
    SCOPED(rows) rows =
        db_query(wallet->db,
                 "SELECT text FROM letters WHERE other IN (?1, ?2) AND at <= ?3 AND is_bill"
                 " AND author != ?4 AND instr(text, ?5)",
                 db_text(key_hex(sender).text), db_text(key_hex(&bill->link.receiver).text),
                 db_int(bill->at), db_key(&wallet->key), db_text(bill->link.ref.text));
    int64_t most = 0;
    for (struct link link; rows_next(&rows);)
        if (link_parse(&link, rows_text(&rows, 0), wallet->allow_local, NULL) &&
            text_equal(link.ref.text, bill->link.ref.text) &&
            key_equal(&link.receiver, &bill->link.receiver) &&
            pin_equal(&link.pin, &bill->link.pin))
            most = max_int64(most, link.amount.minor - bill->link.amount.minor);
    return most;
}

bool bill_of(struct bill *bill, struct wallet *wallet, const struct kept_letter *kept)
{
    *bill = (struct bill){.id = kept->letter.id, .is_mine = kept->is_mine, .at = kept->letter.at};
    if (!kept->is_bill || !link_parse(&bill->link, kept->letter.text, wallet->allow_local, NULL))
        return false;
    const struct office *office = circle_known_office(wallet, &bill->link.pin.id);
    bill->currency = office ? office->currency : (struct currency){0};
    bill->pays_another = !key_equal(&bill->link.receiver, &kept->letter.from);
    struct payment_request request;
    if (!bill->is_mine) {
        /* First, so that what is booked meanwhile is either counted or has this turn. */
        bill->turn = next_turn(bill, wallet);
        /* A ref finds the notes of all turns at once. */
        for (size_t turn = *bill->link.ref.text ? bill->turn : 1; turn <= bill->turn; turn++)
            add_up(bill, wallet, turn);
        /* Someone else may have paid the part, and what is paid after a reminder always counts. */
        bill->paid.minor -=
            min_int64(left_out(bill, wallet, &kept->letter.from), bill->paid_before.minor);
    } else if (!bill->pays_another && request_find(wallet, bill->link.ref.text, &request)) {
        int64_t part = max_int64(request.terms.amount.minor - bill->link.amount.minor, 0);
        bill->paid.minor = max_int64(request.received.minor - request.late.minor - part, 0);
    }
    if (bill->paid.minor >= bill->link.amount.minor)
        bill->status = BILL_PAID;
    else if (bill->status == BILL_OPEN && bill->link.expires > 0 &&
             bill->link.expires < clock_now())
        bill->status = BILL_EXPIRED;
    return true;
}

struct phrase bill_phrase(const struct bill *bill, struct wallet *wallet)
{
    const char *const words[] = {[BILL_OPEN] = _("Open"),
                                 [BILL_PAYING] = _("Being paid"),
                                 [BILL_PAID] = _("Paid"),
                                 [BILL_EXPIRED] = _("Expired")};
    struct phrase status = phrase_of(words[bill->status]);
    if (bill->status == BILL_OPEN && bill->paid.minor > 0) {
        struct amount rest = {bill->link.amount.minor - bill->paid.minor};
        status = phrase_format(_("Short by %s"), phrase_money(rest, &bill->currency).text);
    }
    /* Another copy of the wallet has the request, and so alone can tell what became of it. */
    struct payment_request request;
    if (bill->is_mine && !request_find(wallet, bill->link.ref.text, &request))
        status = phrase_of(_("Sent"));
    return phrase_format(_("Bill for %s · %s"),
                         phrase_money(bill->link.amount, &bill->currency).text, status.text);
}

struct phrase bill_warning(const struct bill *bill, struct wallet *wallet)
{
    if (!bill->pays_another || bill->is_mine)
        return phrase_of("");
    struct person receiver = person_recall(wallet, &bill->link.pin.id, &bill->link.receiver);
    return phrase_format(_("The money wouldn't go to the sender, but to %s."),
                         person_label(&receiver).text);
}

char *bill_words(const struct kept_letter *kept)
{
    const char *text = kept->letter.text;
    const char *link = kept->is_bill ? strstr(text, "lb:pay") : NULL;
    if (!link)
        return xstrdup(text);
    AUTO_FREE char *words =
        xasprintf("%.*s%s", (int)(link - text), text, link + strcspn(link, " \n"));
    return prose_safe(words);
}

void bills_list(struct wallet *wallet, struct numbers *list)
{
    SCOPED(rows) rows = db_query(wallet->db,
                                 "SELECT letter FROM letters WHERE is_bill AND author != ?1"
                                 " AND " LETTER_IS_WELCOME " ORDER BY at",
                                 db_key(&wallet->key));
    while (rows_next(&rows))
        ARRAY_PUSH(list->items, list->count, rows_int(&rows, 0));
}

bool bill_find(struct bill *bill, struct wallet *wallet, const char *typed, struct error *error)
{
    SCOPED(rows) rows = db_query(wallet->db,
                                 "SELECT max(letter), count(*) FROM letters WHERE is_bill"
                                 " AND length(?1) >= ?2 AND instr(hex(id), upper(?1)) = 1",
                                 db_text(typed), db_int(BILL_ID_MIN));
    SCOPED(kept_letter) kept = {0};
    return (rows_next(&rows) && rows_int(&rows, 1) == 1 &&
            letter_load(wallet, rows_int(&rows, 0), &kept) && bill_of(bill, wallet, &kept)) ||
           failf(error, ERROR_NOT_FOUND,
                 _("That doesn't name one bill. Give its id from \"krog bills\"."));
}

void bills_catch_up(struct wallet *wallet, struct patience patience)
{
    if (!wallet->net || !db_number(wallet->db, "SELECT 1 FROM letters WHERE is_bill"))
        return;
    patience = patience_share(patience, STEP_MS);
    struct error trouble;
    struct balance balance = history_sync(wallet, NULL, patience, &trouble);
    if (balance_is_present(&balance) && !requests_settle(wallet, patience, &trouble))
        return; /* a bill then shows as it last stood, and its token still guards it */
}

bool bill_order(struct order *order, const struct bill *bill, struct wallet *wallet,
                struct error *error)
{
    if (bill->is_mine)
        return failf(error, ERROR_USAGE, _("You sent that bill, so it isn't yours to pay."));
    AUTO_FREE char *link = link_text(&bill->link);
    if (!order_address(order, wallet, link, error))
        return false;
    if (bill->status != BILL_PAID && bill->status != BILL_PAYING) {
        order->price.minor -= bill->paid.minor;
        return order_set_token(order, token_of(bill, bill->turn).text, error);
    }
    /* With the last token that was used, the usual steps find that payment, and sign nothing. */
    for (size_t turn = bill->turn; turn > 0; turn--) {
        struct salt salt = salt_of(bill, wallet, turn);
        bool is_booked;
        struct payment earlier;
        if (!payment_adopt(wallet, &salt, token_of(bill, turn).text, &is_booked, &earlier, error))
            return false;
        int64_t sent = db_number(wallet->db,
                                 "SELECT to_amount FROM payments WHERE salt = ?1 AND status <= ?2"
                                 " ORDER BY note = ?3 DESC",
                                 db_blob(salt.bytes, SALT_SIZE), db_int(PAYMENT_PAID),
                                 db_digest(is_booked ? &earlier.note.id : NULL));
        if (sent > 0) {
            order->price.minor = sent;
            return order_set_token(order, token_of(bill, turn).text, error);
        }
    }
    return failf(error, ERROR_REPEAT,
                 _("You have paid that bill already, so nothing more was paid."));
}
