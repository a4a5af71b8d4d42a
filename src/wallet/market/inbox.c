#include "wallet/market/inbox.h"

#include "base/memory.h"
#include "keys/wrap.h"
#include "reader/prove/blocks.h"
#include "wallet/market/census.h"
#include "wallet/pay/post.h"
#include "wallet/people/members.h"
#include "wallet/people/partners.h"

enum {
    OPENED_AT_ONCE = 2000
};

void inbox_clear(struct inbox *inbox)
{
    harvest_clear(&inbox->harvest);
    *inbox = (struct inbox){0};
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
        db_run(db, "INSERT INTO wraps VALUES (?1, ?2)", db_digest(&wrap->id), db_text(json.data));
    }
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
            db_run(wallet->db, "UPDATE wraps SET event = NULL WHERE id = ?1",
                   db_digest(&wraps.items[i]->id));
        }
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

bool inbox_place_senders(struct wallet *wallet, struct patience patience, struct error *error)
{
    if (!db_number(wallet->db, "SELECT 1 FROM roll WHERE is_member AND asked_name_at = 0"
                               " UNION ALL SELECT 1 FROM (" UNPLACED ")"))
        return true;
    if (!place_in(wallet, &wallet->link, patience, error))
        return false;
    if (!db_number(wallet->db, "SELECT 1 FROM (" UNPLACED ")"))
        return true;
    bool is_whole = members_fetch(wallet, wallet->own_reader, &wallet->key, 1, patience, error);
    SCOPED(link_list) partners = {0};
    partners_list(wallet, &partners);
    for (size_t i = 0; i < partners.count; i++)
        is_whole &= place_in(wallet, &partners.items[i], patience_share(patience, STEP_MS), error);
    return is_whole;
}
