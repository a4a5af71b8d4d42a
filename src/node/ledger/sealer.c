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

/* Gives the number of chunks. */
static size_t add_snapshot(const struct ledger *ledger, const struct keyset *keyset,
                           const struct seal *seal)
{
    size_t count;
    AUTO_FREE const struct line **lines = tree_lines(ledger->state.tree, &count);
    size_t index = 0;
    for (size_t done = 0, taken; done < count; done += taken, index++) {
        OWNED(event) *chunk = snapshot_chunk(ledger->state.office, seal->name.day, index,
                                             lines + done, count - done, &taken, seal->until);
        signer_sign_event(keyset_proposer(keyset), chunk);
        notices_add(ledger->db, chunk);
    }
    return index;
}

static bool add_seal_and_head(const struct ledger *ledger, const struct keyset *keyset,
                              struct seal *seal, struct error *error)
{
    SCOPED(draft) draft = seal_draft(seal, ledger->state.office, seal->until);
    struct digest message = witness_message(KIND_SEAL, &seal->name.digest);
    OWNED(event) *event = keyset_witness(
        keyset, ledger->state.office, signer_key(keyset_proposer(keyset)), &draft, &message, error);
    if (!event)
        return false;
    OWNED(event) *head = seal_to_head(event, seal, &ledger->state.office->pin.id);
    signer_sign_event(keyset_proposer(keyset), head);
    notices_add(ledger->db, event);
    notices_add(ledger->db, head);
    return true;
}

/* The relays keep old snapshots; a new relay needs only the recent ones. */
static void drop_old_snapshots(struct db *db, int64_t now)
{
    db_run(db,
           "DELETE FROM notices WHERE kind = ?1 AND at < ?2"
           "  AND number <= (SELECT max(notices) FROM relays)",
           db_int(KIND_SNAPSHOT), db_int(now - SNAPSHOTS_KEPT_S));
}

bool sealer_seal_day(struct ledger *ledger, const struct keyset *keyset, struct day *sealed,
                     struct error *error)
{
    db_begin(ledger->db, DB_DURABLE);
    struct seal seal = next_seal(ledger);
    seal.last_height = ledger->state.tip.height;
    seal.head = ledger->state.tip.digest;
    seal.root = tree_root(ledger->state.tree);
    seal.chunk_count = add_snapshot(ledger, keyset, &seal);
    if (!add_seal_and_head(ledger, keyset, &seal, error)) {
        db_rollback(ledger->db);
        return false;
    }
    sealer_remember(ledger->db, &seal);
    drop_old_snapshots(ledger->db, seal.until);
    *sealed = seal.name.day;
    return db_commit(ledger->db, error);
}

void sealer_remember(struct db *db, const struct seal *seal)
{
    db_run(db, "INSERT OR IGNORE INTO seals VALUES (?1, ?2, ?3, ?4)", db_int(seal->name.day.number),
           db_digest(&seal->name.digest), db_int(seal->until), db_int(seal->last_height));
}
