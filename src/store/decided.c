#include "store/decided.h"

#include "base/memory.h"
#include "core/rules/heart.h"
#include "store/index.h"

const char decided_schema_2[] =
    "CREATE INDEX entries_undecided ON entries (circle, height)"
    " WHERE signed < 2 AND type IN ('fee', 'close', 'rekey', 'forward');";

#define UNDECIDED                                                      \
    " FROM entries INDEXED BY entries_undecided WHERE circle = ?1 AND" \
    " signed < 2 AND type IN ('fee', 'close', 'rekey', 'forward')"

bool decided_is_awaited(struct evidence *evidence)
{
    return db_number(evidence->db, "SELECT 1" UNDECIDED, db_int(evidence->circle));
}

void decided_mark(struct evidence *evidence, const struct state *state)
{
    struct key me;
    if (!index_key(evidence, &me))
        return;
    AUTO_FREE int64_t *explained = NULL;
    size_t count = 0;
    SCOPED(rows) rows = db_query(evidence->db, "SELECT seq, height" UNDECIDED " AND key = ?2",
                                 db_int(evidence->circle), db_key(&me));
    while (rows_next(&rows)) {
        int64_t seq = rows_int(&rows, 0);
        OWNED(block) *block = evidence_block(evidence, rows_int(&rows, 1));
        if (block && seq >= block->seq && (size_t)(seq - block->seq) < block->entry_count &&
            heart_explains(state, &block->entries[seq - block->seq], block->head.height, &me))
            ARRAY_PUSH(explained, count, seq);
    }
    for (size_t i = 0; i < count; i++)
        db_run(evidence->db,
               "UPDATE entries SET signed = ?4 WHERE circle = ?1 AND key = ?2 AND seq = ?3",
               db_int(evidence->circle), db_key(&me), db_int(explained[i]),
               db_int(SIGNED_BY_HEART));
}
