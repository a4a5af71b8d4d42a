#include "reader/audit/audit_file.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "store/journal.h"
#include "store/state_rows.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static const struct migration migrations[] = {
    {1, "CREATE TABLE tip ("
        "  genesis BLOB NOT NULL, height INTEGER NOT NULL, digest BLOB NOT NULL,"
        "  entries INTEGER NOT NULL, at INTEGER NOT NULL, mirror_of INTEGER NOT NULL,"
        "  root BLOB NOT NULL, thin INTEGER NOT NULL, first_thin INTEGER NOT NULL);"
        "CREATE TABLE lines ("
        "  account TEXT PRIMARY KEY, balance INTEGER NOT NULL, credit_limit INTEGER NOT NULL,"
        "  was INTEGER NOT NULL, height INTEGER NOT NULL, prev INTEGER NOT NULL,"
        "  has_left INTEGER NOT NULL, value BLOB NOT NULL) WITHOUT ROWID;"
        "CREATE TABLE marks (mark BLOB PRIMARY KEY) WITHOUT ROWID;"
        "CREATE TABLE milestones ("
        "  quarter INTEGER PRIMARY KEY, height INTEGER NOT NULL, at INTEGER NOT NULL,"
        "  digest BLOB NOT NULL, root BLOB NOT NULL);"
        "CREATE TABLE copies ("
        "  url TEXT PRIMARY KEY, held INTEGER NOT NULL, lacking INTEGER NOT NULL,"
        "  first_lacking INTEGER NOT NULL) WITHOUT ROWID;"},

    /*
     * Version 1 checked fewer rules and kept too little for the others, so its audit starts again.
     */
    {2, "DROP TABLE marks; DELETE FROM tip;"},
    {2, traces_schema_2},
    {2, journal_schema_2},
};

/* Nobody else uses the database, so a transaction stays open from one save to the next. */
struct audit_file {
    char *path;
    int lock;
    struct db *db;
    struct digest genesis;
    int64_t saved_height;
    struct milestone last;
};

static bool open_database(struct audit_file *file, struct error *error)
{
    file->db = db_open(file->path, migrations, ARRAY_LEN(migrations), error);
    if (file->db)
        db_begin(file->db, DB_REPEATABLE);
    return file->db != NULL;
}

static void close_database(struct audit_file *file)
{
    if (!file->db)
        return;
    db_rollback(file->db);
    db_free(TAKE(file->db));
}

static bool start_afresh(struct audit_file *file, struct error *error)
{
    static const char *const endings[] = {"-wal", "-shm", ""};
    close_database(file);
    for (size_t i = 0; i < ARRAY_LEN(endings); i++) {
        AUTO_FREE char *path = xasprintf("%s%s", file->path, endings[i]);
        unlink(path);
    }
    return open_database(file, error);
}

static bool take_lock(struct audit_file *file, const char *folder, struct error *error)
{
    AUTO_FREE char *path = xasprintf("%s/audit.lock", folder);
    file->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file->lock < 0)
        return fail(error, ERROR_STORAGE);
    return flock(file->lock, LOCK_EX | LOCK_NB) == 0 ||
           failf(error, ERROR_IN_USE, _("This circle is being audited already. Wait for that."));
}

struct audit_file *audit_file_open(const char *folder, struct error *error)
{
    OWNED(audit_file) *file = xcalloc(1, sizeof *file);
    file->path = xasprintf("%s/audit.db", folder);
    if (!take_lock(file, folder, error))
        return NULL;
    struct error why;
    bool is_open =
        open_database(file, &why) ||
        (why.code != ERROR_NEWER_FORMAT ? start_afresh(file, error) : fail_as(error, &why));
    return is_open ? TAKE(file) : NULL;
}

void audit_file_free(struct audit_file *file)
{
    close_database(file);
    if (file->lock >= 0)
        close(file->lock);
    free(file->path);
    free(file);
}

/* A first audit has nothing to look up until it has saved. */
static void use_archive(const struct audit_file *file, struct state *state)
{
    if (file->saved_height > 0)
        state->archive = traces_archive(file->db);
}

static struct tree *load_tree(struct db *db)
{
    AUTO_FREE struct line *lines = NULL;
    size_t count = 0;
    SCOPED(rows) rows = db_query(
        db, "SELECT account, balance, credit_limit, was, height, prev, has_left, value FROM lines");
    while (rows_next(&rows)) {
        struct line line = {.balance = rows_amount(&rows, 1),
                            .limit = rows_amount(&rows, 2),
                            .was = rows_amount(&rows, 3),
                            .height = rows_int(&rows, 4),
                            .prev = rows_int(&rows, 5),
                            .left = rows_int(&rows, 6),
                            .value = rows_digest(&rows, 7)};
        if (account_parse(&line.account, rows_text(&rows, 0)))
            ARRAY_PUSH(lines, count, line);
    }
    return tree_with(NULL, lines, count);
}

static void load_copies(struct db *db, struct audit_relay *relay)
{
    SCOPED(rows) rows =
        db_query(db, "SELECT held, lacking, first_lacking FROM copies WHERE url = ?1",
                 db_text(relay->url.text));
    if (!rows_next(&rows))
        return;
    relay->held = rows_int(&rows, 0);
    relay->lacking = (struct tally){rows_int(&rows, 1), rows_int(&rows, 2)};
}

void audit_file_load_tallies(struct audit_file *file, struct audit *audit)
{
    SCOPED(rows) rows = db_query(file->db, "SELECT thin, first_thin FROM tip");
    if (rows_next(&rows))
        audit->thin = (struct tally){rows_int(&rows, 0), rows_int(&rows, 1)};
    for (size_t i = 0; i < audit->relay_count; i++)
        load_copies(file->db, &audit->relays[i]);
}

/* False, with nothing filled, unless there is sound progress of this circle. */
static bool load(struct audit_file *file, struct state *state)
{
    SCOPED(rows) rows = db_query(file->db,
                                 "SELECT height, digest, entries, at, mirror_of, root"
                                 " FROM tip WHERE genesis = ?1",
                                 db_digest(&file->genesis));
    if (!rows_next(&rows))
        return false;
    OWNED(tree) *tree = load_tree(file->db);
    struct digest root = tree_root(tree);
    struct digest saved_root = rows_digest(&rows, 5);
    if (!digest_equal(&root, &saved_root))
        return false;
    state->tree = TAKE(tree);
    state->tip = (struct chain_tip){.height = rows_int(&rows, 0),
                                    .digest = rows_digest(&rows, 1),
                                    .entries = rows_int(&rows, 2),
                                    .at = rows_int(&rows, 3),
                                    .mirror_of = rows_int(&rows, 4)};
    file->saved_height = state->tip.height;
    use_archive(file, state);
    return true;
}

bool audit_file_load(struct audit_file *file, const struct pin *pin, bool afresh,
                     struct state *state, struct error *error)
{
    file->genesis = pin->genesis;
    return (!afresh && load(file, state)) || start_afresh(file, error);
}

static void save_milestone(struct audit_file *file)
{
    const struct milestone *last = &file->last;
    if (last->height > 0)
        db_run(file->db, "REPLACE INTO milestones VALUES (?1, ?2, ?3, ?4, ?5)",
               db_int(last->at / MILESTONE_S), db_int(last->height), db_int(last->at),
               db_digest(&last->digest), db_digest(&last->root));
}

void audit_file_pass(struct audit_file *file, const struct block *block)
{
    journal_add(file->db, block);
    if (block->at / MILESTONE_S != file->last.at / MILESTONE_S)
        save_milestone(file);
    file->last = (struct milestone){block->head.height, block->at, block->head.digest, block->root};
}

struct db *audit_file_db(struct audit_file *file)
{
    return file->db;
}

struct milestone audit_file_milestone(struct audit_file *file, int64_t before)
{
    SCOPED(rows) rows = db_query(file->db,
                                 "SELECT height, at, digest, root FROM milestones"
                                 " WHERE quarter < ?1 ORDER BY quarter DESC LIMIT 1",
                                 db_int(before / MILESTONE_S));
    if (!rows_next(&rows))
        return (struct milestone){0};
    return (struct milestone){rows_int(&rows, 0), rows_int(&rows, 1), rows_digest(&rows, 2),
                              rows_digest(&rows, 3)};
}

static void save_lines(struct audit_file *file, const struct tree *tree)
{
    size_t count;
    AUTO_FREE const struct line **lines = tree_lines(tree, &count);
    for (size_t i = 0; i < count; i++) {
        const struct line *line = lines[i];
        if (line->height > file->saved_height)
            db_run(file->db, "REPLACE INTO lines VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
                   db_text(line->account.name), db_amount(line->balance), db_amount(line->limit),
                   db_amount(line->was), db_int(line->height), db_int(line->prev),
                   db_int(line->left), db_digest(&line->value));
    }
}

static void save_tip(struct audit_file *file, const struct state *state, const struct audit *audit)
{
    const struct chain_tip *tip = &state->tip;
    struct digest root = tree_root(state->tree);
    db_run(file->db, "DELETE FROM tip");
    db_run(file->db, "INSERT INTO tip VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
           db_digest(&file->genesis), db_int(tip->height), db_digest(&tip->digest),
           db_int(tip->entries), db_int(tip->at), db_int(tip->mirror_of), db_digest(&root),
           db_int(audit->thin.count), db_int(audit->thin.first));
    for (const struct audit_relay *relay = audit->relays;
         relay < audit->relays + audit->relay_count; relay++)
        db_run(file->db, "REPLACE INTO copies VALUES (?1, ?2, ?3, ?4)", db_text(relay->url.text),
               db_int(relay->held), db_int(relay->lacking.count), db_int(relay->lacking.first));
}

bool audit_file_save(struct audit_file *file, struct state *state, const struct audit *audit,
                     struct error *error)
{
    if (state->tip.height > file->saved_height) {
        save_milestone(file);
        save_lines(file, state->tree);
        traces_store(file->db, &state->traces);
        trace_set_clear(&state->traces);
        save_tip(file, state, audit);
    }
    bool saved = db_commit(file->db, error);
    file->saved_height = state->tip.height;
    use_archive(file, state);
    db_begin(file->db, DB_REPEATABLE);
    return saved;
}
