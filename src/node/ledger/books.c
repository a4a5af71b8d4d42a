#include "node/ledger/books.h"

#include "base/i18n.h"
#include "base/text.h"
#include "core/wire/api.h"

const char books_schema_2[] =
    /* The `key` that used an invitation, or NULL if it is withdrawn. */
    "CREATE TABLE spent_invitations ("
    "  invite BLOB PRIMARY KEY, key BLOB, opening INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;";

static void add_mark(struct db *db, enum mark_kind kind, const struct note *note, int64_t height)
{
    struct mark mark = mark_of(kind, note);
    db_run(db, "INSERT INTO marks VALUES (?1, ?2, ?3)", db_blob(mark.bytes, MARK_SIZE),
           db_int(height), db_digest(&note->id));
}

static void add_trade(struct db *db, const struct digest *circle, struct amount sold)
{
    db_run(db, "INSERT INTO trade VALUES (?1, ?2) ON CONFLICT DO UPDATE SET net = net + ?2",
           db_digest(circle), db_amount(sold));
}

static void open_leg(struct db *db, const struct booking *booking, int64_t height, int64_t at)
{
    const struct note *note = booking->note;
    SCOPED(buf) text = {0};
    json_put_event(&text, NULL, booking->note_event);
    add_mark(db, MARK_SALT, note, height);
    add_mark(db, MARK_SENT, note, height);
    add_trade(db, &note->to_circle.id, amount_negated(note->amount));
    db_run(db, "INSERT INTO open_legs VALUES (?1, ?2, ?3, ?4, ?5, ?6)", db_digest(&note->id),
           db_digest(&note->to_circle.id), db_int(height), db_int(at), db_amount(note->amount),
           db_text(text.data));
}

static void close_leg(struct db *db, const struct note *note, int64_t height)
{
    add_mark(db, MARK_SETTLED, note, height);
    db_run(db, "DELETE FROM open_legs WHERE note = ?1", db_digest(&note->id));
}

void books_enter(struct db *db, const struct booking *booking, int64_t height, int64_t at)
{
    const struct note *note = booking->note;
    if (booking->has_invite)
        db_run(db, "INSERT OR IGNORE INTO spent_invitations (invite, key) VALUES (?1, ?2)",
               db_key(&booking->invite),
               db_key(booking->type == ENTRY_WITHDRAW ? NULL : &booking->key));
    switch (booking->type) {
    case ENTRY_OPENING:
        db_run(db, "UPDATE spent_invitations SET opening = ?2 WHERE invite = ?1",
               db_key(&booking->act->invite), db_amount(booking->act->opening));
        break;
    case ENTRY_JOIN:
        db_run(db, "INSERT OR REPLACE INTO joins VALUES (?1, ?2, ?3)", db_key(&booking->key),
               db_int(height), db_int(at));
        break;
    case ENTRY_PAY:
        add_mark(db, MARK_SALT, note, height);
        break;
    case ENTRY_XOUT:
        open_leg(db, booking, height, at);
        break;
    case ENTRY_XIN:
        add_trade(db, &note->from_circle, note->to_amount);
        add_mark(db, MARK_ANSWERED, note, height);
        break;
    case ENTRY_REJ:
        add_mark(db, MARK_ANSWERED, note, height);
        break;
    case ENTRY_XDONE:
        close_leg(db, note, height);
        break;
    case ENTRY_XUNDO:
        add_trade(db, &note->to_circle.id, note->amount);
        close_leg(db, note, height);
        break;
    default:
        break;
    }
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

void books_add_block(struct db *db, const struct event *event, const struct chain_tip *tip,
                     const struct digest *root, const struct line *lines, size_t line_count)
{
    SCOPED(buf) text = {0};
    json_put_event(&text, NULL, event);
    db_run(db, "INSERT INTO blocks VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)", db_int(tip->height),
           db_digest(&tip->digest), db_int(tip->at), db_int(tip->entries), db_int(tip->mirror_of),
           db_digest(root), db_text(text.data));
    for (size_t i = 0; i < line_count; i++)
        add_line(db, &lines[i]);
}

void books_add_proposal(struct db *db, const struct event *event, const struct proposal *proposal)
{
    struct digest root = tree_root(proposal->tree);
    books_add_block(db, event, &proposal->tip, &root, proposal->lines, proposal->line_count);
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

struct office *books_office(struct db *db, struct error *error)
{
    SCOPED(rows) rows = db_query(db, "SELECT event FROM blocks WHERE height = ?1",
                                 db_int(books_tip(db, NEWEST).mirror_of));
    OWNED(event) *event = rows_next(&rows) ? rows_event(&rows, 0) : NULL;
    struct pin pin;
    OWNED(block) *block = event && read_pin(db, &pin) ? block_reopen(&pin, event, 0) : NULL;
    if (block && block->office)
        return office_share(block->office);
    if (db_check(db, error))
        error_setf(error, ERROR_STORAGE,
                   _("The node's ledger is damaged. Move ledger.db away and run \"krog-node "
                     "restore LINK\"."));
    return NULL;
}

int64_t books_mark(struct db *db, const struct mark *mark, struct digest *note)
{
    SCOPED(rows) rows = db_query(db, "SELECT height, note FROM marks WHERE mark = ?1",
                                 db_blob(mark->bytes, MARK_SIZE));
    if (!rows_next(&rows))
        return 0;
    if (note)
        *note = rows_digest(&rows, 1);
    return rows_int(&rows, 0);
}

int64_t books_join(struct db *db, const struct key *member, int64_t *at)
{
    SCOPED(rows) rows = db_query(db, "SELECT height, at FROM joins WHERE key = ?1", db_key(member));
    if (!rows_next(&rows))
        return 0;
    if (at)
        *at = rows_int(&rows, 1);
    return rows_int(&rows, 0);
}

struct amount books_trade(struct db *db, const struct digest *circle)
{
    return (struct amount){
        db_number(db, "SELECT net FROM trade WHERE circle = ?1", db_digest(circle))};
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
