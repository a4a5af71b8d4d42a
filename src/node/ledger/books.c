#include "node/ledger/books.h"

#include "base/i18n.h"
#include "base/text.h"
#include "core/rules/rules.h"
#include "core/wire/api.h"
#include "node/home/schema.h"
#include "store/state_rows.h"

const char books_schema_2[] =
    /* The `key` that used an invitation, or NULL if it is withdrawn. */
    "CREATE TABLE spent_invitations ("
    "  invite BLOB PRIMARY KEY, key BLOB, opening INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;"

    /* Traces take their place. `untraced` has a row until books_upgrade() has derived them. */
    "DROP TABLE marks; DROP TABLE open_legs; DROP TABLE trade;"
    "CREATE TABLE untraced AS SELECT height FROM blocks WHERE height = 1;";

struct state books_state(struct db *db)
{
    return (struct state){.archive = traces_archive(db)};
}

void books_index(struct db *db, const struct entry *entry, const struct chain_tip *tip)
{
    if (entry->has_invite && entry->type != ENTRY_INVITATION)
        db_run(db, "INSERT OR IGNORE INTO spent_invitations (invite, key) VALUES (?1, ?2)",
               db_key(&entry->invite), db_key(entry->type == ENTRY_WITHDRAW ? NULL : &entry->key));
    if (entry->type == ENTRY_ACT && entry->act->type == ACT_WITHDRAW)
        db_run(db, "INSERT OR IGNORE INTO spent_invitations (invite) VALUES (?1)",
               db_key(&entry->act->invite));
    if (entry->type == ENTRY_OPENING)
        db_run(db, "UPDATE spent_invitations SET opening = ?2 WHERE invite = ?1",
               db_key(&entry->act->invite), db_amount(entry->act->opening));
    if (entry->type == ENTRY_JOIN)
        db_run(db, "REPLACE INTO joins VALUES (?1, ?2, ?3)", db_key(&entry->key),
               db_int(tip->height), db_int(tip->at));
}

/* An account's rows lie side by side, so this is the cheapest moment to drop its old ones. */
static void add_line(struct db *db, const struct line *line)
{
    db_run(db, "INSERT INTO lines VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)", db_text(line->account.name),
           db_int(line->height), db_int(line->prev), db_amount(line->balance), db_amount(line->was),
           db_amount(line->limit), db_int(line->left));
    if (line->prev > 0 && line->height > API_PROOF_HEIGHTS)
        db_run(db,
               "DELETE FROM lines WHERE account = ?1 AND height <"
               "  (SELECT max(height) FROM lines WHERE account = ?1 AND height <= ?2)",
               db_text(line->account.name), db_int(line->height - API_PROOF_HEIGHTS));
}

void books_add_block(struct db *db, const struct event *event, const struct effect *effect)
{
    const struct chain_tip *tip = &effect->tip;
    struct digest root = tree_root(effect->tree);
    SCOPED(buf) text = {0};
    json_put_event(&text, NULL, event);
    db_run(db, "INSERT INTO blocks VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)", db_int(tip->height),
           db_digest(&tip->digest), db_int(tip->at), db_int(tip->entries), db_int(tip->mirror_of),
           db_digest(&root), db_text(text.data));
    for (size_t i = 0; i < effect->line_count; i++)
        add_line(db, &effect->lines[i]);
    traces_store(db, &effect->traces);
}

void books_set_pin(struct db *db, const struct pin *pin)
{
    db_run(db, "INSERT INTO circle VALUES (?1, ?2)", db_digest(&pin->id), db_digest(&pin->genesis));
}

static bool read_pin(struct db *db, struct pin *pin)
{
    SCOPED(rows) rows = db_query(db, "SELECT id, genesis FROM circle");
    if (!rows_next(&rows))
        return false;
    *pin = (struct pin){.id = rows_digest(&rows, 0), .genesis = rows_digest(&rows, 1)};
    return true;
}

struct chain_tip books_tip(struct db *db, int64_t height)
{
    SCOPED(rows) rows = db_query(db,
                                 "SELECT height, digest, entries, at, mirror_of FROM blocks"
                                 "  WHERE height <= ?1 ORDER BY height DESC LIMIT 1",
                                 db_int(height));
    if (!rows_next(&rows))
        return (struct chain_tip){0};
    return (struct chain_tip){
        .height = rows_int(&rows, 0),
        .digest = rows_digest(&rows, 1),
        .entries = rows_int(&rows, 2),
        .at = rows_int(&rows, 3),
        .mirror_of = rows_int(&rows, 4),
    };
}

static bool fail_as_damaged(struct error *error)
{
    return failf(error, ERROR_STORAGE,
                 _("The node's ledger is damaged. Move ledger.db away and run \"krog-node "
                   "restore LINK\"."));
}

struct key books_author(struct db *db, int64_t height)
{
    SCOPED(rows) rows = db_query(db, "SELECT event FROM blocks WHERE height = ?1", db_int(height));
    OWNED(event) *event = rows_next(&rows) ? rows_event(&rows, 0) : NULL;
    return event ? event->author : (struct key){0};
}

struct office *books_office(struct db *db, struct error *error)
{
    return books_office_after(db, NEWEST, error);
}

struct office *books_office_after(struct db *db, int64_t height, struct error *error)
{
    SCOPED(rows) rows = db_query(db, "SELECT event FROM blocks WHERE height = ?1",
                                 db_int(books_tip(db, height).mirror_of));
    OWNED(event) *event = rows_next(&rows) ? rows_event(&rows, 0) : NULL;
    struct pin pin;
    OWNED(block) *block = event && read_pin(db, &pin) ? block_reopen(&pin, event, 0) : NULL;
    if (block && block->office)
        return office_share(block->office);
    if (db_check(db, error))
        fail_as_damaged(error);
    return NULL;
}

static bool trace_blocks(struct db *db, struct error *error)
{
    struct pin pin;
    if (!read_pin(db, &pin))
        return fail(error, ERROR_STORAGE);
    SCOPED(state) state = books_state(db);
    SCOPED(rows) rows = db_query(db, "SELECT event FROM blocks ORDER BY height");
    while (rows_next(&rows)) {
        OWNED(event) *event = rows_event(&rows, 0);
        OWNED(block) *block = event ? block_reopen(&pin, event, 0) : NULL;
        if (!block || !rules_apply(&state, block, NULL))
            return fail_as_damaged(error);
        traces_store(db, &state.traces);
        trace_set_clear(&state.traces);
    }
    return true;
}

bool books_upgrade(struct db *db, struct error *error)
{
    if (!db_number(db, "SELECT 1 FROM untraced"))
        return db_check(db, error);
    db_begin(db, DB_DURABLE);
    if (db_run(db, "DELETE FROM untraced") && !trace_blocks(db, error)) {
        db_rollback(db);
        return false;
    }
    return db_commit(db, error);
}

bool books_has_joined(struct db *db, const struct key *key)
{
    return db_number(db, "SELECT 1 FROM joins WHERE key = ?1", db_key(key));
}

struct line books_line(const struct rows *rows)
{
    struct line line = {
        .height = rows_int(rows, 1),
        .prev = rows_int(rows, 2),
        .balance = rows_amount(rows, 3),
        .was = rows_amount(rows, 4),
        .limit = rows_amount(rows, 5),
        .left = rows_int(rows, 6),
    };
    text_copy(line.account.name, sizeof line.account.name, rows_text(rows, 0));
    line_set_value(&line);
    return line;
}
