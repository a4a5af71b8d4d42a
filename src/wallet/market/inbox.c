#include "wallet/market/inbox.h"

#include "base/memory.h"
#include "keys/wrap.h"
#include "reader/prove/blocks.h"
#include "wallet/market/census.h"
#include "wallet/market/letters.h"
#include "wallet/market/partners.h"
#include "wallet/pay/post.h"
#include "wallet/people/members.h"

enum {
    OPENED_AT_ONCE = 2000,
    SEALED_BYTES_MAX = 64000000,
    OPENED_IDS_MAX = 1000000,
    STRANGERS_BYTES_MAX = 4000000,
    UNPLACED_BYTES_MAX = 64000000, /* members may be among them */
    LETTER_BYTES_MIN = 1000
};

void inbox_clear(struct inbox *inbox)
{
    harvest_clear(&inbox->harvest);
    *inbox = (struct inbox){0};
}

/* Those that go may be members', so it is noted that the relays have more than the home. */
static void drop_oldest_wraps(struct wallet *wallet)
{
    struct db *db = wallet->db;
    if (db_number(db, "SELECT sum(size) FROM wraps WHERE event IS NOT NULL") <= SEALED_BYTES_MAX)
        return;
    db_run(db,
           "DELETE FROM wraps WHERE rowid IN (SELECT wrap FROM (SELECT rowid AS wrap, sum(size)"
           " OVER (ORDER BY at DESC, rowid) AS bytes FROM wraps WHERE event IS NOT NULL)"
           " WHERE bytes > ?1)",
           db_int(SEALED_BYTES_MAX));
    db_run(db, "INSERT OR IGNORE INTO harvests VALUES (?1, 'dropped wraps', '', 0)",
           db_digest(&wallet->link.pin.id));
}

/* Keeps the newest `bytes` of those who are no members or contacts, and were never dealt with. */
static void drop_oldest_letters(struct wallet *wallet, int64_t bytes)
{
    if (db_run(wallet->db,
               "DELETE FROM letters WHERE letter IN (SELECT letter FROM (SELECT letter,"
               " sum(max(length(CAST(text AS BLOB)), ?3)) OVER (ORDER BY at DESC, letter DESC)"
               " AS bytes FROM letters WHERE NOT " LETTER_IS_FAMILIAR
               " AND other NOT IN (SELECT account FROM members WHERE last_seq > 0))"
               " WHERE bytes > ?2)",
               db_key(&wallet->key), db_int(bytes), db_int(LETTER_BYTES_MIN)) > 0)
        db_run(wallet->db, "DELETE FROM roll WHERE NOT is_member AND account NOT IN"
                           " (SELECT other FROM letters UNION ALL SELECT author FROM listings)");
}

/* A wrap's signature is a throw-away key's, and says nothing that opening it doesn't. */
static void take_wraps(void *context, struct event_list *wraps)
{
    struct inbox *inbox = context;
    struct db *db = inbox->harvest.wallet->db;
    db_begin(db, DB_REPEATABLE);
    for (size_t i = 0; i < wraps->count; i++) {
        const struct event *wrap = wraps->items[i];
        if (db_number(db, "SELECT 1 FROM wraps WHERE id = ?1", db_digest(&wrap->id)) ||
            !event_id_holds(wrap))
            continue;
        SCOPED(buf) json = {0};
        json_put_event(&json, NULL, wrap);
        db_run(db, "INSERT INTO wraps VALUES (?1, ?2, ?3, ?4)", db_digest(&wrap->id),
               db_int(min_int64(wrap->created_at, clock_now())), db_int((int64_t)json.length),
               db_text(json.data));
    }
    drop_oldest_wraps(inbox->harvest.wallet);
    struct error why;
    if (!db_commit(db, &why))
        inbox->trouble = why;
}

static struct event *vouch(void *context, const struct draft *answer)
{
    const struct signer *signer = ((const struct inbox *)context)->signer;
    struct event *event = draft_event(answer, signer_key(signer));
    signer_sign_event(signer, event);
    return event;
}

bool inbox_fetch(struct inbox *inbox, struct wallet *wallet, const struct signer *signer,
                 bool listens, struct patience patience, struct error *error)
{
    inbox_clear(inbox);
    inbox->signer = signer;
    struct reader *reader = wallet_reader(wallet, error);
    if (!reader || !post_find_relays(reader, patience, error))
        return false;
    /* With room again, the relays are read from their start for what was dropped. */
    if (inbox_sealed(wallet) == 0 &&
        db_number(wallet->db, "SELECT 1 FROM harvests WHERE topic = 'dropped wraps'"))
        db_run(wallet->db, "DELETE FROM harvests WHERE topic IN ('wraps', 'dropped wraps')");
    SCOPED(filter) filter = {0};
    filter_add_kind(&filter, KIND_WRAP);
    filter_add_tag(&filter, 'p', key_hex(&wallet->key).text);
    struct trawl_terms terms = {&filter,
                                1,
                                .listens = listens,
                                .is_private = true,
                                .context = inbox,
                                .take = take_wraps,
                                .vouch = signer ? vouch : NULL};
    if (!harvest_start(&inbox->harvest, wallet, reader, "wraps", WRAP_EARLY_S, terms, error))
        return false;
    inbox->haul = trawl_haul(inbox->harvest.trawl, patience);
    if (inbox->trouble.code)
        return fail_as(error, &inbox->trouble);
    db_begin(wallet->db, DB_REPEATABLE);
    harvest_note(&inbox->harvest, inbox->haul);
    return db_commit(wallet->db, error) && haul_check(inbox->haul, patience, error);
}

size_t inbox_sealed(struct wallet *wallet)
{
    return (size_t)db_number(wallet->db, "SELECT count(*) FROM wraps WHERE event IS NOT NULL");
}

static void keep(struct wallet *wallet, const struct event *inner)
{
    SCOPED(letter) letter = {0};
    if (inner && letter_from_event(&letter, inner) && post_store(wallet, &letter))
        census_enter(wallet->db, &wallet->link.pin.id,
                     key_equal(&letter.from, &wallet->key) ? &letter.to : &letter.from);
}

bool inbox_open(struct wallet *wallet, const struct signer *signer, struct cancel *cancel,
                struct error *error)
{
    while (!cancel_is_raised(cancel)) {
        SCOPED(event_list) wraps = {0};
        SCOPED(rows) rows =
            db_query(wallet->db, "SELECT event FROM wraps WHERE event IS NOT NULL LIMIT ?1",
                     db_int(OPENED_AT_ONCE));
        while (rows_next(&rows)) {
            struct event *wrap = rows_event(&rows, 0);
            if (wrap)
                event_list_add(&wraps, wrap);
        }
        rows_clear(&rows);
        if (wraps.count == 0)
            return db_check(wallet->db, error);

        struct event *inner[OPENED_AT_ONCE];
        wraps_open(signer, wraps.items, wraps.count, inner);
        db_begin(wallet->db, DB_REPEATABLE);
        for (size_t i = 0; i < wraps.count; i++) {
            keep(wallet, inner[i]);
            event_release(&inner[i]);
            db_run(wallet->db,
                   "UPDATE wraps SET at = NULL, size = NULL, event = NULL WHERE id = ?1",
                   db_digest(&wraps.items[i]->id));
        }
        drop_oldest_letters(wallet, UNPLACED_BYTES_MAX);
        db_run(wallet->db,
               "DELETE FROM wraps WHERE event IS NULL"
               " AND rowid <= (SELECT max(rowid) FROM wraps) - ?1",
               db_int(OPENED_IDS_MAX));
        if (!db_commit(wallet->db, error))
            return false;
    }
    return fail(error, ERROR_CANCELLED);
}

/* In SQL: those with whom there are messages, and who aren't known as members of any circle. */
#define UNPLACED                                                                      \
    "SELECT DISTINCT other FROM letters WHERE other NOT IN (SELECT account FROM roll" \
    " WHERE is_member) AND other NOT IN blocked"

static bool place_in(struct wallet *wallet, const struct link *circle, struct patience patience,
                     struct error *error)
{
    db_run(wallet->db,
           "INSERT OR IGNORE INTO roll (account, circle) SELECT other, ?1 FROM (" UNPLACED ")",
           db_digest(&circle->pin.id));
    int64_t tip;
    struct reader *reader = wallet_reader_for(wallet, circle, error);
    return reader && blocks_find_tip(reader, patience, &tip, error) &&
           census_prove(wallet, reader, tip, patience, error);
}

static bool place_all(struct wallet *wallet, struct patience patience, struct error *error)
{
    if (!db_number(wallet->db, "SELECT 1 FROM roll WHERE is_member AND asked_name_at = 0"
                               " UNION ALL SELECT 1 FROM (" UNPLACED ")"))
        return true;
    if (!place_in(wallet, &wallet->link, patience, error))
        return false;
    if (!db_number(wallet->db, "SELECT 1 FROM (" UNPLACED ")"))
        return true;
    bool is_whole = partners_learn(wallet, patience, error);
    SCOPED(link_list) partners = {0};
    partners_list(wallet, &partners);
    for (size_t i = 0; i < partners.count; i++)
        is_whole &= place_in(wallet, &partners.items[i], patience_share(patience, STEP_MS), error);
    return is_whole;
}

bool inbox_place_senders(struct wallet *wallet, struct patience patience, struct error *error)
{
    /* What another process opens meanwhile has not been placed. */
    static const char newest[] = "SELECT max(letter) FROM letters";
    int64_t placed = db_number(wallet->db, newest);
    if (!place_all(wallet, patience, error))
        return false;
    db_begin(wallet->db, DB_REPEATABLE);
    if (db_number(wallet->db, newest) == placed)
        drop_oldest_letters(wallet, STRANGERS_BYTES_MAX);
    return db_commit(wallet->db, error);
}
