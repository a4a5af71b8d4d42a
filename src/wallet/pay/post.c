#include "wallet/pay/post.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/prose.h"
#include "base/text.h"
#include "keys/wrap.h"
#include "reader/prove/deliver.h"
#include "reader/prove/relays.h"
#include "wallet/home/circle.h"
#include "wallet/pay/verdict.h"

enum {
    AHEAD_MAX_S = 600,
    FOLLOW_MS = 2000,
    WAVE = 200,
    COPY_TRIED_FOR_S = 30 * SECONDS_PER_DAY,
    ANNOUNCE_MS = 3000
};

char *post_text_from_typed(const char *typed, size_t most, const struct key *own,
                           struct error *error)
{
    AUTO_FREE char *text = prose_safe(typed);
    if (!*text || strlen(text) > most) {
        error_setf(error, *text ? ERROR_TOO_LARGE : ERROR_USAGE,
                   _("A message has 1 to %zu bytes. Write a few words, or send it in parts."),
                   most);
        return NULL;
    }
    return text_keeps_secrets(text, own, error) ? TAKE(text) : NULL;
}

bool post_store(struct wallet *wallet, const struct letter *letter)
{
    bool is_mine = key_equal(&letter->from, &wallet->key);
    struct link link;
    bool is_bill = strstr(letter->text, "lb:pay") &&
                   link_parse(&link, letter->text, wallet->allow_local, NULL) &&
                   link.amount.minor > 0;
    /* What is paid in answer to a bill must never seem older than the bill. */
    int64_t latest = clock_now() + (is_bill && !is_mine ? 0 : AHEAD_MAX_S);
    return db_run(
               wallet->db,
               "INSERT OR IGNORE INTO letters VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, NULL, ?8)",
               db_digest(&letter->id), db_key(&letter->from),
               db_text(key_hex(is_mine ? &letter->to : &letter->from).text),
               db_int(min_int64(letter->at, latest)),
               db_digest(letter->has_note ? &letter->note : NULL), db_int(is_bill), db_int(is_mine),
               db_text(letter->text)) > 0;
}

static bool put_in_outbox(struct wallet *wallet, const struct signer *signer,
                          const struct event *letter, const struct link *to)
{
    OWNED(event) *seal = wrap_seal(signer, letter, &to->receiver);
    if (!seal)
        return false;
    struct link address = link_to_member(to, &to->receiver);
    AUTO_FREE char *link = link_text(&address);
    SCOPED(buf) json = {0};
    json_put_event(&json, NULL, seal);
    db_run(wallet->db, "INSERT OR IGNORE INTO outbox VALUES (NULL, ?1, ?2, ?3, ?4)",
           db_digest(&letter->id), db_text(link), db_digest(&to->pin.id), db_text(json.data));
    return true;
}

/* Times count seconds, so a quick answer is dated just after what it answers. */
static int64_t time_to_write(struct wallet *wallet, const struct key *to)
{
    int64_t now = clock_now();
    return max_int64(now, db_number(wallet->db,
                                    "SELECT max(at) + 1 FROM letters WHERE other = ?1 AND at < ?2",
                                    db_text(key_hex(to).text), db_int(now + SECONDS_PER_MINUTE)));
}

/* In one transaction, or a sender at work would take seals without their letter for dead. */
static bool seal_letter(struct wallet *wallet, const struct signer *signer, const struct link *to,
                        struct letter *letter, struct error *error)
{
    db_begin(wallet->db, DB_DURABLE);
    letter->from = wallet->key;
    letter->to = to->receiver;
    letter->at = time_to_write(wallet, &to->receiver);
    OWNED(event) *event = letter_to_event(letter);
    struct link own = link_to_member(&wallet->link, &wallet->key);
    bool is_sealed =
        put_in_outbox(wallet, signer, event, to) && put_in_outbox(wallet, signer, event, &own);
    letter->id = event->id;
    if (is_sealed) {
        post_store(wallet, letter);
        db_run(wallet->db, "UPDATE letters SET copies = 0 WHERE id = ?1", db_digest(&letter->id));
    }
    return db_commit(wallet->db, error) &&
           (is_sealed ||
            failf(error, ERROR_BAD_KEY, _("Nobody can have that key. Ask them for their link.")));
}

bool post_write(struct wallet *wallet, const struct signer *signer, const struct link *to,
                const char *typed, struct digest *id, struct error *error)
{
    if (key_equal(&to->receiver, &wallet->key))
        return failf(error, ERROR_USAGE, _("That is your own key. Choose someone else."));
    SCOPED(letter) letter = {.text =
                                 post_text_from_typed(typed, LETTER_TEXT_MAX, &wallet->key, error)};
    if (!letter.text || !seal_letter(wallet, signer, to, &letter, error))
        return false;
    *id = letter.id;
    return true;
}

void post_write_beside(struct wallet *wallet, const struct signer *signer, const struct link *to,
                       const char *text, const struct digest *note)
{
    SCOPED(letter) letter = {.has_note = true, .note = *note, .text = xstrdup(text)};
    if (!key_equal(&to->receiver, &wallet->key))
        seal_letter(wallet, signer, to, &letter, NULL);
}

bool post_waits_beside(struct wallet *wallet, const struct digest *note)
{
    return db_number(wallet->db, "SELECT 1 FROM letters WHERE note = ?1 AND copies = 0",
                     db_digest(note));
}

bool post_find_relays(struct reader *reader, struct patience patience, struct error *error)
{
    if (reader_office(reader))
        patience = patience_share(patience, FOLLOW_MS);
    return reader_discover(reader, patience, error) || reader_office(reader);
}

/* Seals for one circle, in their wraps. */
struct wave {
    struct link circle;
    struct event_list wraps;
    int64_t items[WAVE];
    bool is_copy[WAVE];
};

static void wave_clear(struct wave *wave)
{
    event_list_clear(&wave->wraps);
}

/* In SQL, of a row `o` of the outbox, with PAYMENT_PAID's number as ?1. */
#define IS_DUE                                                                      \
    "NOT EXISTS (SELECT 1 FROM letters l JOIN payments p USING (note) WHERE l.id =" \
    " o.letter AND p.status != ?1)"

/* Gives the last item that it looked at, or 0 if there are no more. */
static int64_t gather(struct wave *wave, struct wallet *wallet, const struct digest *circle,
                      int64_t after)
{
    SCOPED(rows) rows =
        db_query(wallet->db,
                 "SELECT item, link, seal FROM outbox o WHERE " IS_DUE
                 " AND circle = ?2 AND item > ?3 ORDER BY item LIMIT ?4",
                 db_int(PAYMENT_PAID), db_digest(circle), db_int(after), db_int(WAVE));
    int64_t last = 0;
    while (rows_next(&rows)) {
        last = rows_int(&rows, 0);
        struct link to;
        OWNED(event) *seal = rows_event(&rows, 2);
        struct event *wrap = seal && link_parse(&to, rows_text(&rows, 1), wallet->allow_local, NULL)
                                 ? wrap_around(seal, &to.receiver, clock_now())
                                 : NULL;
        if (!wrap)
            continue;
        wave->circle = to;
        wave->items[wave->wraps.count] = last;
        wave->is_copy[wave->wraps.count] = key_equal(&to.receiver, &wallet->key);
        event_list_add(&wave->wraps, wrap);
    }
    return last;
}

/* The home's own copies are noted before they leave, lest they come back as sealed news. */
static bool send_wave(const struct wave *wave, struct wallet *wallet, struct patience patience)
{
    struct reader *reader = wallet_reader_for(wallet, &wave->circle, NULL);
    if (!reader || !post_find_relays(reader, patience, NULL))
        return false;
    db_begin(wallet->db, DB_REPEATABLE);
    for (size_t i = 0; i < wave->wraps.count; i++)
        if (wave->is_copy[i])
            db_run(wallet->db, "INSERT INTO wraps (id) VALUES (?1)",
                   db_digest(&wave->wraps.items[i]->id));
    if (!db_commit(wallet->db, NULL))
        return false;

    size_t holders[WAVE];
    relays_deliver(reader, wave->wraps.items, wave->wraps.count, holders, patience);
    bool is_any_held = false;
    db_begin(wallet->db, DB_REPEATABLE);
    for (size_t i = 0; i < wave->wraps.count; i++) {
        if (holders[i] == 0)
            continue;
        is_any_held = true;
        if (!wave->is_copy[i])
            db_run(wallet->db,
                   "UPDATE letters SET copies = ?2"
                   " WHERE id = (SELECT letter FROM outbox WHERE item = ?1)",
                   db_int(wave->items[i]), db_int((int64_t)holders[i]));
        db_run(wallet->db, "DELETE FROM outbox WHERE item = ?1", db_int(wave->items[i]));
    }
    return db_commit(wallet->db, NULL) && is_any_held;
}

static void send_to_circle(struct wallet *wallet, const struct digest *circle,
                           struct patience patience)
{
    for (int64_t last = 0; !patience_is_over(patience);) {
        SCOPED(wave) wave = {0};
        last = gather(&wave, wallet, circle, last);
        if (wave.wraps.count == 0 || !send_wave(&wave, wallet, patience))
            return;
    }
}

/* A payment that was never made has nothing to say, and the sender's copy isn't tried for ever. */
static void drop_the_dead(struct db *db)
{
    db_run(db,
           "DELETE FROM letters WHERE id IN (SELECT letter FROM outbox) AND copies = 0"
           " AND (SELECT status FROM payments WHERE note = letters.note) > ?1",
           db_int(PAYMENT_PAID));
    db_run(db,
           "DELETE FROM outbox WHERE NOT EXISTS (SELECT 1 FROM letters"
           " WHERE id = outbox.letter AND (copies = 0 OR at > ?1))",
           db_int(clock_now() - COPY_TRIED_FOR_S));
}

size_t post_send(struct wallet *wallet, struct patience patience)
{
    if (!db_number(wallet->db, "SELECT 1 FROM outbox"))
        return 0;
    drop_the_dead(wallet->db);
    AUTO_FREE struct digest *circles = NULL;
    size_t count = 0;
    SCOPED(rows) rows = db_query(wallet->db, "SELECT DISTINCT circle FROM outbox");
    while (wallet->net && rows_next(&rows))
        ARRAY_PUSH(circles, count, rows_digest(&rows, 0));
    rows_clear(&rows);
    for (size_t i = 0; i < count; i++)
        send_to_circle(wallet, &circles[i],
                       i + 1 < count ? patience_share(patience, NEVER) : patience);
    return (size_t)db_number(wallet->db, "SELECT count(*) FROM letters WHERE copies = 0"
                                         " AND id IN (SELECT letter FROM outbox)");
}

size_t post_copies(struct wallet *wallet, const struct digest *id)
{
    return (size_t)db_number(wallet->db, "SELECT copies FROM letters WHERE id = ?1", db_digest(id));
}

void post_announce(struct wallet *wallet, const struct signer *signer, struct patience patience)
{
    static const char setting[] = "inbox_announced";
    AUTO_FREE char *announced = wallet_setting(wallet, setting);
    const struct office *office = wallet_office(wallet);
    if (announced || !office || !db_number(wallet->db, "SELECT 1 FROM letters"))
        return;
    patience = patience_within(patience, ANNOUNCE_MS);
    SCOPED(filter) filter = {.limit = 1};
    filter_add_kind(&filter, KIND_INBOX);
    filter_add_author(&filter, &wallet->key);
    SCOPED(event_list) found = {0};
    if (!relays_query(wallet->own_reader, &filter, 1, patience, &found, NULL))
        return;
    OWNED(event) *list = letter_box_event(&wallet->key, office, clock_now());
    signer_sign_event(signer, list);
    if (found.count > 0 || relays_publish(wallet->own_reader, list, patience, NULL, NULL))
        wallet_set_setting(wallet, setting, "1");
}
