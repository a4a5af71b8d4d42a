#include "node/follow/commit.h"

#include "node/ledger/notices.h"
#include "node/members/roll.h"

bool commit_block(struct ledger *ledger, const struct keyset *keyset, const struct commit *commit,
                  struct error *error)
{
    struct db *db = ledger->db;
    struct effect *effect = commit->effect;
    db_begin(db, commit->durability);
    if (effect->tip.height == 1 && !ledger_begin_circle(ledger, effect->office, error)) {
        db_rollback(db);
        return false;
    }
    books_add_block(db, commit->event, effect);
    for (size_t i = 0; commit->block && i < commit->block->entry_count; i++) {
        const struct entry *entry = &commit->block->entries[i];
        books_index(db, entry, &effect->tip);
        roll_enter(db, entry);
    }
    if (effect->office)
        notices_add_record(db, keyset, effect->office);
    if (!db_commit(db, error))
        return false;
    ledger_advance(ledger, effect);
    return true;
}
