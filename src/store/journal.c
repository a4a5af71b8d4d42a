#include "store/journal.h"

#include "base/memory.h"
#include "base/text.h"

/* An account is a key's 32 bytes, or a keyless name as text. */
const char journal_schema_2[] =
    "CREATE TABLE journal ("
    "  seq INTEGER NOT NULL, height INTEGER NOT NULL, at INTEGER NOT NULL, type TEXT NOT NULL,"
    "  source, target, amount INTEGER, key BLOB, credit_limit INTEGER, id BLOB, subject BLOB);"
    "CREATE TABLE terms ("
    "  at INTEGER NOT NULL, key BLOB NOT NULL, credit_limit INTEGER NOT NULL,"
    "  has_left INTEGER NOT NULL);";

static const struct digest *unless_zero(const struct digest *digest)
{
    return digest_equal(digest, &(struct digest){0}) ? NULL : digest;
}

static const struct digest *id_of(const struct entry *entry)
{
    if (entry->note)
        return &entry->note->id;
    return entry->act ? &entry->act->id : unless_zero(&entry->proposal);
}

static const struct digest *subject_of(const struct entry *entry)
{
    if (entry->act)
        return unless_zero(&entry->act->subject);
    if (!entry->note || !entry->note->crosses)
        return NULL;
    bool is_inward = entry->type == ENTRY_XIN || entry->type == ENTRY_REJ;
    return is_inward ? &entry->note->from_circle : &entry->note->to_circle.id;
}

/* The value may point into `room`. */
static struct db_value db_account(const struct account *account, struct key *room)
{
    return account_key(account, room) ? db_key(room) : db_text(account->name);
}

static void add_entry(struct db *db, const struct block *block, size_t index)
{
    const struct entry *entry = &block->entries[index];
    AUTO_FREE char *unknown =
        entry->type == ENTRY_UNKNOWN ? xasprintf("unknown:%s", entry->type_name) : NULL;
    bool has_key = !key_equal(&entry->key, &(struct key){0});
    for (size_t i = 0; i < max_size(entry->move_count, 1); i++) {
        struct move move = entry->move_count ? entry->moves[i] : (struct move){0};
        struct key source;
        struct key target;
        db_run(db, "INSERT INTO journal VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
               db_int(block->seq + (int64_t)index), db_int(block->head.height), db_int(block->at),
               db_text(unknown ? unknown : entry_type_name(entry->type)),
               db_account(&move.from, &source), db_account(&move.to, &target),
               db_amount(move.amount), db_key(has_key ? &entry->key : NULL),
               db_amount(entry->limit), db_digest(id_of(entry)), db_digest(subject_of(entry)));
    }
}

void journal_add(struct db *db, const struct block *block)
{
    bool has_only_notes = true; /* which change neither a limit nor a membership */
    for (size_t i = 0; i < block->entry_count; i++) {
        add_entry(db, block, i);
        has_only_notes = has_only_notes && block->entries[i].note;
    }
    for (size_t i = 0; !has_only_notes && i < block->line_count; i++) {
        const struct line *line = &block->lines[i];
        struct key key;
        if (account_key(&line->account, &key))
            db_run(db, "INSERT INTO terms VALUES (?1, ?2, ?3, ?4)", db_int(block->at), db_key(&key),
                   db_amount(line->limit), db_int(line->left));
    }
}

struct rows journal_rows(struct db *db, int64_t from, int64_t until)
{
    return db_query(db,
                    "SELECT seq, height, at, type, typeof(source) = 'blob', source,"
                    " typeof(target) = 'blob', target, amount, key IS NOT NULL, key, credit_limit,"
                    " id, subject FROM journal WHERE at >= ?1 AND at < ?2 ORDER BY rowid",
                    db_int(from), db_int(until));
}

/* From two columns: whether it is a key, and its value. */
static struct account rows_account(const struct rows *rows, int column)
{
    if (rows_int(rows, column)) {
        struct key key = rows_key(rows, column + 1);
        return account_of_key(&key);
    }
    struct account account;
    text_copy(account.name, sizeof account.name, rows_text(rows, column + 1));
    return account;
}

bool journal_next(struct rows *rows, struct journal_row *row)
{
    if (!rows_next(rows))
        return false;
    *row = (struct journal_row){
        .seq = rows_int(rows, 0),
        .height = rows_int(rows, 1),
        .at = rows_int(rows, 2),
        .type_name = rows_text(rows, 3),
        .move = {rows_account(rows, 4), rows_account(rows, 6), rows_amount(rows, 8)},
        .key = rows_account(rows, 9),
        .limit = rows_amount(rows, 11),
        .has_id = !rows_is_null(rows, 12),
        .id = rows_digest(rows, 12),
        .has_subject = !rows_is_null(rows, 13),
        .subject = rows_digest(rows, 13),
    };
    for (enum entry_type type = ENTRY_GENESIS; !row->type && type < ENTRY_TYPE_COUNT; type++)
        if (text_equal(row->type_name, entry_type_name(type)))
            row->type = type;
    return true;
}

struct rows journal_terms(struct db *db, int64_t until)
{
    return db_query(db,
                    "SELECT key, credit_limit, has_left FROM terms WHERE at < ?1 ORDER BY rowid",
                    db_int(until));
}

bool journal_next_terms(struct rows *rows, struct line *line)
{
    if (!rows_next(rows))
        return false;
    struct key key = rows_key(rows, 0);
    *line = (struct line){
        .account = account_of_key(&key), .limit = rows_amount(rows, 1), .left = rows_int(rows, 2)};
    return true;
}
