#include "store/index.h"

#include "base/text.h"

bool index_key(struct evidence *evidence, struct key *me)
{
    SCOPED(rows) rows =
        db_query(evidence->db, "SELECT me FROM circles WHERE circle = ?1 AND me IS NOT NULL",
                 db_int(evidence->circle));
    if (!rows_next(&rows))
        return false;
    *me = rows_key(&rows, 0);
    return true;
}

static void index_bookings(struct evidence *evidence, const struct block *block,
                           const struct key *me)
{
    for (size_t i = 0; i < block->entry_count; i++) {
        const struct entry *entry = &block->entries[i];
        const struct note *note = entry->note;
        if (!note || (me && !key_equal(me, &note->payer) && !key_equal(me, &note->receiver)))
            continue;
        db_run(evidence->db, "INSERT OR IGNORE INTO bookings VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
               db_digest(&note->id), db_int(evidence->circle), db_text(entry->type_name),
               db_int(block->head.height), db_int(block->seq + (int64_t)i), db_key(&note->payer),
               db_blob(&note->salt, sizeof note->salt));
    }
}

static void index_line(struct evidence *evidence, const struct block *block, const struct key *me,
                       const struct line *line)
{
    struct db_value circle = db_int(evidence->circle);
    db_run(evidence->db, "INSERT OR IGNORE INTO lines VALUES (?1, ?2, ?3, ?4, ?5, ?6)", circle,
           db_key(me), db_int(line->height), db_int(line->prev), db_int(block->at),
           db_amount(line->balance));
    db_run(evidence->db, "DELETE FROM line_gaps WHERE circle = ?1 AND key = ?2 AND height = ?3",
           circle, db_key(me), db_int(line->height));
    db_run(evidence->db,
           "INSERT OR REPLACE INTO line_gaps SELECT ?1, ?2, ?3, ?4 WHERE ?3 > 0 AND NOT EXISTS"
           " (SELECT 1 FROM lines WHERE circle = ?1 AND key = ?2 AND height = ?3)",
           circle, db_key(me), db_int(line->prev), db_int(line->height));
}

/* Who is on the other side of an entry that moves my balance. */
struct party {
    struct account account;
    const struct digest *circle; /* unless it is this one */
};

static struct party other_party(const struct entry *entry, const struct account *mine)
{
    const struct note *note = entry->note;
    if (note && entry->type == ENTRY_XIN)
        return (struct party){account_of_key(&note->payer), &note->from_circle};
    if (note && note->crosses)
        return (struct party){account_of_key(&note->receiver), &note->to_circle.id};
    for (size_t i = 0; i < entry->move_count; i++) {
        if (account_equal(&entry->moves[i].from, mine))
            return (struct party){entry->moves[i].to, NULL};
        if (account_equal(&entry->moves[i].to, mine))
            return (struct party){entry->moves[i].from, NULL};
    }
    return (struct party){*mine, NULL};
}

static void index_entries(struct evidence *evidence, const struct block *block,
                          const struct key *me, const struct line *line)
{
    int64_t balance = line->was.minor;
    for (size_t i = 0; i < block->entry_count; i++) {
        const struct entry *entry = &block->entries[i];
        struct amount change = entry_change(entry, &line->account);
        if (change.minor == 0)
            continue;
        balance += change.minor;
        const struct note *note = entry->note;
        struct party other = other_party(entry, &line->account);
        bool ordered = entry_is_ordered_by(entry, me);
        db_run(evidence->db,
               "INSERT OR IGNORE INTO entries"
               " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, nullif(?12, ''), ?13)",
               db_int(evidence->circle), db_key(me), db_int(block->seq + (int64_t)i),
               db_int(block->head.height), db_int(block->at), db_text(entry->type_name),
               db_digest(note ? &note->id : NULL), db_amount(change), db_int(balance),
               db_text(other.account.name), db_digest(other.circle),
               db_text(note ? note->ref.text : NULL), db_int(change.minor > 0 || ordered));
    }
}

void index_block(struct evidence *evidence, const struct block *block)
{
    struct key me;
    bool has_me = index_key(evidence, &me);
    index_bookings(evidence, block, has_me ? &me : NULL);
    if (!has_me)
        return;
    struct account account = account_of_key(&me);
    const struct line *line = block_line(block, &account);
    if (!line)
        return;
    index_line(evidence, block, &me, line);
    index_entries(evidence, block, &me, line);
}

void evidence_index_for(struct evidence *evidence, const struct key *me)
{
    if (!db_run(evidence->db, "UPDATE circles SET me = ?2 WHERE circle = ?1 AND me IS NOT ?2",
                db_int(evidence->circle), db_key(me)))
        return;
    SCOPED(rows) rows = db_query(evidence->db, "SELECT height FROM blocks WHERE circle = ?1",
                                 db_int(evidence->circle));
    while (rows_next(&rows)) {
        OWNED(block) *block = evidence_block(evidence, rows_int(&rows, 0));
        if (block)
            index_block(evidence, block);
    }
}

struct bookings evidence_bookings(struct evidence *evidence, const struct digest *note)
{
    struct bookings found = {0};
    const struct {
        const char *type;
        int64_t *height;
    } slots[] = {{"pay", &found.pay}, {"xout", &found.xout},   {"xin", &found.xin},
                 {"rej", &found.rej}, {"xdone", &found.xdone}, {"xundo", &found.xundo}};
    SCOPED(rows) rows =
        db_query(evidence->db, "SELECT type, height FROM bookings WHERE note = ?1 AND circle = ?2",
                 db_digest(note), db_int(evidence->circle));
    while (rows_next(&rows))
        for (size_t i = 0; i < ARRAY_LEN(slots); i++)
            if (text_equal(rows_text(&rows, 0), slots[i].type))
                *slots[i].height = rows_int(&rows, 1);
    return found;
}

int64_t evidence_salt_booking(struct evidence *evidence, const struct key *payer,
                              const struct salt *salt, struct digest *note)
{
    SCOPED(rows) rows =
        db_query(evidence->db,
                 "SELECT height, note FROM bookings WHERE salt = ?1 AND payer = ?2"
                 " AND circle = ?3 AND type IN ('pay', 'xout') ORDER BY height",
                 db_blob(salt, sizeof *salt), db_key(payer), db_int(evidence->circle));
    if (!rows_next(&rows))
        return 0;
    *note = rows_digest(&rows, 1);
    return rows_int(&rows, 0);
}

static struct stored_line find_line(struct evidence *evidence, const char *sql,
                                    const struct key *key, int64_t height)
{
    SCOPED(rows) rows =
        db_query(evidence->db, sql, db_int(evidence->circle), db_key(key), db_int(height));
    if (!rows_next(&rows))
        return (struct stored_line){0};
    return (struct stored_line){rows_int(&rows, 0), rows_int(&rows, 1)};
}

struct stored_line evidence_line_above(struct evidence *evidence, const struct key *key,
                                       int64_t height)
{
    return find_line(evidence,
                     "SELECT height, at FROM lines WHERE circle = ?1 AND key = ?2 AND height > ?3"
                     " ORDER BY height LIMIT 1",
                     key, height);
}

struct stored_line evidence_line_below(struct evidence *evidence, const struct key *key,
                                       int64_t height)
{
    return find_line(evidence,
                     "SELECT height, at FROM lines WHERE circle = ?1 AND key = ?2 AND height < ?3"
                     " ORDER BY height DESC LIMIT 1",
                     key, height);
}

int64_t evidence_line_gap(struct evidence *evidence, const struct key *key, int64_t height,
                          int64_t since)
{
    if (evidence_line_below(evidence, key, height + 1).height != height)
        return height;
    int64_t gap =
        db_number(evidence->db,
                  "SELECT gap.height FROM line_gaps gap CROSS JOIN lines line"
                  " ON line.circle = gap.circle AND line.key = gap.key AND line.height = gap.above"
                  " WHERE gap.circle = ?1 AND gap.key = ?2 AND gap.above <= ?3 AND line.at >= ?4"
                  " ORDER BY gap.height DESC LIMIT 1",
                  db_int(evidence->circle), db_key(key), db_int(height), db_int(since));
    /* A query that failed has no rows, which must not pass for a whole chain. */
    return db_has_failed(evidence->db) ? height : gap;
}
