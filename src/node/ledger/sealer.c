#include "node/ledger/sealer.h"

#include "base/clock.h"
#include "base/memory.h"
#include "core/ledger/snapshot.h"
#include "node/ledger/notices.h"

enum {
    SNAPSHOTS_KEPT_S = 7 * SECONDS_PER_DAY
};

int64_t sealer_sealed_until(struct db *db)
{
    return db_number(db, "SELECT until FROM seals ORDER BY day DESC LIMIT 1");
}

int64_t sealer_sealed_height(struct db *db)
{
    return db_number(db, "SELECT last_height FROM seals ORDER BY day DESC LIMIT 1");
}

/* All of the next seal that doesn't depend on the tip. */
static struct seal next_seal(const struct ledger *ledger)
{
    int morning = ledger->state.office->morning;
    struct seal seal = {.first_height = 1};
    SCOPED(rows) last = db_query(
        ledger->db, "SELECT day, digest, until, last_height FROM seals ORDER BY day DESC LIMIT 1");
    if (rows_next(&last)) {
        seal.has_prev = true;
        seal.prev = (struct seal_name){{rows_int(&last, 0)}, rows_digest(&last, 1)};
        seal.name.day.number = seal.prev.day.number + 1;
        seal.from = rows_int(&last, 2);
        seal.first_height = rows_int(&last, 3) + 1;
    } else {
        seal.name.day = ledger_day(ledger, books_tip(ledger->db, 1).at);
        seal.from = day_start(ledger->zone, morning, seal.name.day);
    }
    seal.until = day_start(ledger->zone, morning, (struct day){seal.name.day.number + 1});
    return seal;
}

bool sealer_is_due(const struct ledger *ledger, int64_t at)
{
    return ledger->state.tip.height > 0 && next_seal(ledger).until <= at;
}

struct seal sealer_next(const struct ledger *ledger)
{
    struct seal seal = next_seal(ledger);
    SCOPED(rows) last = db_query(
        ledger->db,
        "SELECT height, digest, root FROM blocks WHERE at < ?1 ORDER BY height DESC LIMIT 1",
        db_int(seal.until));
    if (rows_next(&last)) {
        seal.last_height = rows_int(&last, 0);
        seal.head = rows_digest(&last, 1);
        seal.root = rows_digest(&last, 2);
    }
    return seal;
}

struct event_list sealer_chunks(const struct office *office, const struct tree *tree,
                                const struct seal *seal)
{
    struct event_list chunks = {0};
    size_t count = 0;
    AUTO_FREE const struct line **lines = tree ? tree_lines(tree, &count) : NULL;
    for (size_t done = 0, taken; done < count; done += taken)
        event_list_add(&chunks, snapshot_chunk(office, seal->name.day, chunks.count, lines + done,
                                               count - done, &taken, seal->until));
    return chunks;
}

/* The relays keep old snapshots; a new relay needs only the recent ones. */
static void drop_old_snapshots(struct db *db, int64_t now)
{
    db_run(db,
           "DELETE FROM notices WHERE kind = ?1 AND at < ?2"
           "  AND number <= (SELECT max(notices) FROM relays)",
           db_int(KIND_SNAPSHOT), db_int(now - SNAPSHOTS_KEPT_S));
}

bool sealer_store(struct db *db, const struct signer *author, const struct event *event,
                  const struct seal *seal, struct event_list *chunks, struct error *error)
{
    struct digest circle;
    if (!digest_from_hex(&circle, tags_text(event_tags(event), "c")))
        return fail(error, ERROR_BROKEN);
    db_begin(db, DB_DURABLE);
    for (size_t i = 0; chunks->count == seal->chunk_count && i < chunks->count; i++) {
        chunks->items[i]->author = *signer_key(author);
        signer_sign_event(author, chunks->items[i]);
        notices_add(db, chunks->items[i]);
    }
    OWNED(event) *head = seal_to_head(event, seal, &circle);
    signer_sign_event(author, head);
    sealer_adopt(db, event, seal);
    sealer_adopt(db, head, seal);
    drop_old_snapshots(db, seal->until);
    return db_commit(db, error);
}

bool sealer_seal_day(struct ledger *ledger, const struct keyset *keyset, struct day *sealed,
                     struct error *error)
{
    const struct office *office = ledger->state.office;
    const struct signer *author = keyset_proposer(keyset);
    struct seal seal = next_seal(ledger);
    seal.last_height = ledger->state.tip.height;
    seal.head = ledger->state.tip.digest;
    seal.root = tree_root(ledger->state.tree);
    SCOPED(event_list) chunks = sealer_chunks(office, ledger->state.tree, &seal);
    seal.chunk_count = chunks.count;
    SCOPED(draft) draft = seal_draft(&seal, office, seal.until);
    struct digest message = witness_message(KIND_SEAL, &seal.name.digest);
    OWNED(event) *event =
        keyset_witness(keyset, office, signer_key(author), &draft, &message, error);
    *sealed = seal.name.day;
    return event && sealer_store(ledger->db, author, event, &seal, &chunks, error);
}

bool sealer_has_decided(struct db *db, const struct seal_name *name)
{
    return db_number(db, "SELECT 1 FROM seals WHERE day = ?1 AND digest = ?2",
                     db_int(name->day.number), db_digest(&name->digest));
}

bool sealer_holds_seal(struct db *db, int64_t until)
{
    return db_number(db, "SELECT 1 FROM notices WHERE kind = ?1 AND ours = 1 AND at = ?2",
                     db_int(KIND_SEAL), db_int(until));
}

/* Only one head is kept, which must be the newest. */
void sealer_adopt(struct db *db, const struct event *event, const struct seal *seal)
{
    if (event->kind == KIND_SEAL || seal->until >= sealer_sealed_until(db))
        notices_add(db, event);
    sealer_remember(db, seal);
}

void sealer_remember(struct db *db, const struct seal *seal)
{
    db_run(db, "INSERT OR IGNORE INTO seals VALUES (?1, ?2, ?3, ?4)", db_int(seal->name.day.number),
           db_digest(&seal->name.digest), db_int(seal->until), db_int(seal->last_height));
}
