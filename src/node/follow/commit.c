#include "node/follow/commit.h"

#include "base/memory.h"
#include "core/wire/reference.h"
#include "node/ledger/notices.h"
#include "node/members/roll.h"

/* A reference says only what the block says, so a restore gives it the same id. */
static void add_references(const struct ledger *ledger, const struct keyset *keyset,
                           const struct effect *effect)
{
    struct state after = state_after(&ledger->state, effect);
    const struct signer *witness = keyset_proposer(keyset);
    if (!witness || !key_equal(signer_key(witness), &after.office->proposer))
        return;
    size_t count;
    AUTO_FREE struct key *members = effect_references(effect, &count);
    for (size_t i = 0; i < count; i++) {
        OWNED(event) *reference = reference_to_event(&after, &members[i], signer_key(witness));
        signer_sign_event(witness, reference);
        notices_add(ledger->db, reference);
    }
}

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
        roll_heed_entry(db, entry);
    }
    if (effect->office)
        notices_add_record(db, keyset, effect->office);
    add_references(ledger, keyset, effect);
    if (!db_commit(db, error))
        return false;
    ledger_advance(ledger, effect);
    return true;
}
