#include "wallet/market/letters.h"

#include "base/i18n.h"
#include "base/memory.h"

#define LETTER_IS_STRANGE "other NOT IN blocked AND NOT (" LETTER_IS_WELCOME ")"

void kept_letter_clear(struct kept_letter *kept)
{
    letter_clear(&kept->letter);
}

bool letter_load(struct wallet *wallet, int64_t number, struct kept_letter *kept)
{
    SCOPED(rows) rows =
        db_query(wallet->db,
                 "SELECT id, author, other, at, note, text, is_read, copies = 0, is_bill,"
                 " EXISTS (SELECT 1 FROM bookings WHERE note = l.note AND payer = author)"
                 " FROM letters l WHERE letter = ?1",
                 db_int(number));
    if (!rows_next(&rows) || !key_from_hex(&kept->other, rows_text(&rows, 2)))
        return false;
    struct key author = rows_key(&rows, 1);
    kept->is_mine = key_equal(&author, &wallet->key);
    kept->letter = (struct letter){
        .id = rows_digest(&rows, 0),
        .from = author,
        .to = kept->is_mine ? kept->other : wallet->key,
        .at = rows_int(&rows, 3),
        .has_note = rows_int(&rows, 9),
        .note = rows_digest(&rows, 4),
        .text = xstrdup(rows_text(&rows, 5)),
    };
    kept->is_read = rows_int(&rows, 6);
    kept->is_waiting = rows_int(&rows, 7);
    kept->is_bill = rows_int(&rows, 8);
    return true;
}

struct phrase letter_heading(struct wallet *wallet, const struct kept_letter *kept)
{
    struct digest circle = person_circle(wallet, &kept->other);
    struct account account = account_of_key(&kept->other);
    struct phrase other = phrase_party(&account, person_name(wallet, &circle, &account).text);
    SCOPED(buf) heading = {0};
    buf_addf(&heading, kept->is_mine ? _("To %s") : _("From %s"), other.text);
    buf_addf(&heading, " · %s", phrase_when(kept->letter.at, clock_now()).text);
    if (kept->letter.has_note)
        buf_addf(&heading, " · %s", _("with a payment"));
    if (kept->is_waiting)
        buf_addf(&heading, " · %s", _("not sent yet"));
    return phrase_of(heading.data);
}

void letters_list(struct wallet *wallet, const struct key *with, bool of_strangers,
                  struct numbers *list)
{
    SCOPED(rows) rows =
        with ? db_query(wallet->db,
                        "SELECT letter FROM letters WHERE other = ?1 ORDER BY at, letter",
                        db_text(key_hex(with).text))
             : db_query(wallet->db,
                        "SELECT letter FROM letters WHERE iif(?2, " LETTER_IS_STRANGE
                        ", " LETTER_IS_WELCOME ") ORDER BY at, letter",
                        db_key(&wallet->key), db_int(of_strangers));
    while (rows_next(&rows))
        ARRAY_PUSH(list->items, list->count, rows_int(&rows, 0));
}

void letters_mark_read(struct wallet *wallet, const struct numbers *list)
{
    db_begin(wallet->db, DB_REPEATABLE);
    for (size_t i = 0; i < list->count; i++)
        db_run(wallet->db, "UPDATE letters SET is_read = 1 WHERE letter = ?1 AND NOT is_read",
               db_int(list->items[i]));
    if (!db_commit(wallet->db, NULL))
        return; /* they stay unread, which loses nothing */
}

void correspondents_clear(struct correspondents *list)
{
    free(list->items);
    *list = (struct correspondents){0};
}

void correspondents_list(struct wallet *wallet, bool strangers, struct correspondents *list)
{
    SCOPED(rows) rows =
        db_query(wallet->db,
                 "SELECT other, letter, unread FROM (SELECT other, letter, max(at) AS last,"
                 " sum(NOT is_read) AS unread FROM letters GROUP BY other)"
                 " WHERE iif(?2, " LETTER_IS_STRANGE ", " LETTER_IS_WELCOME ") ORDER BY last DESC",
                 db_key(&wallet->key), db_int(strangers));
    while (rows_next(&rows)) {
        struct correspondent item = {.last = rows_int(&rows, 1),
                                     .unread = (size_t)rows_int(&rows, 2)};
        if (key_from_hex(&item.key, rows_text(&rows, 0)))
            ARRAY_PUSH(list->items, list->count, item);
    }
}

void letters_block(struct wallet *wallet, const struct key *key, bool is_blocked)
{
    db_run(wallet->db,
           is_blocked ? "INSERT OR IGNORE INTO blocked VALUES (?1)"
                      : "DELETE FROM blocked WHERE account = ?1",
           db_text(key_hex(key).text));
}

bool letters_are_blocked(struct wallet *wallet, const struct key *key)
{
    return db_number(wallet->db, "SELECT 1 FROM blocked WHERE account = ?1",
                     db_text(key_hex(key).text));
}
