#include "store/db.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

#include <pthread.h>
#include <sqlite3.h>
#include <sys/stat.h>

enum {
    BUSY_TIMEOUT_MS = 20000,
    BUSY_PAUSE_MS = 5,
    /* A long log (40 MB) lets one checkpoint write each busy page once, and waits for the disk
     * less often than SQLite's 1,000 pages would. */
    LOG_PAGES_MAX = 10000,
};

struct statement_slot {
    const char *sql;
    sqlite3_stmt *statement;
    bool running;
    struct statement_slot *next;
};

struct db {
    sqlite3 *sqlite;
    sqlite3 *doorkeeper; /* holds the write lock during a checkpoint; NULL until the first */
    char *path;
    struct statement_slot *slots;
    int depth; /* of transactions */
    enum durability durability;
    struct error failure; /* the first since the last check */
};

bool db_has_failed(const struct db *db)
{
    return db->failure.code != ERROR_NONE;
}

static void note_failure(struct db *db)
{
    if (db_has_failed(db))
        return;
    const char *cause = sqlite3_errmsg(db->sqlite);
    switch (sqlite3_errcode(db->sqlite)) {
    case SQLITE_BUSY:
        error_setf(&db->failure, ERROR_IN_USE,
                   _("Another process keeps %s locked. Stop it, and try again."), db->path);
        break;
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        error_setf(&db->failure, ERROR_STORAGE,
                   _("%s is damaged, and was left untouched. Restore a backup into a new home."),
                   db->path);
        break;
    default:
        error_setf(&db->failure, ERROR_STORAGE,
                   _("Can't use %s: %s. Check its permissions and the free space."), db->path,
                   cause);
    }
}

bool db_check(struct db *db, struct error *error)
{
    if (!db_has_failed(db))
        return true;
    if (error)
        *error = db->failure;
    if (db->depth == 0)
        db->failure.code = ERROR_NONE;
    return false;
}

static void execute(struct db *db, const char *sql)
{
    if (sqlite3_exec(db->sqlite, sql, NULL, NULL, NULL) != SQLITE_OK)
        note_failure(db);
}

static void set_durability(struct db *db, enum durability durability)
{
    if (durability == db->durability)
        return;
    execute(db,
            durability == DB_DURABLE ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL");
    if (!db_has_failed(db))
        db->durability = durability;
}

void db_begin(struct db *db, enum durability durability)
{
    if (db->depth == 0)
        set_durability(db, durability);
    if (db->depth++ == 0)
        db_run(db, "BEGIN IMMEDIATE");
}

static void end_transaction(struct db *db)
{
    if (!sqlite3_get_autocommit(db->sqlite))
        execute(db, "ROLLBACK");
    set_durability(db, DB_DURABLE);
}

bool db_commit(struct db *db, struct error *error)
{
    if (db->depth == 1)
        db_run(db, "COMMIT");
    if (--db->depth == 0)
        end_transaction(db);
    return db_check(db, error);
}

void db_rollback(struct db *db)
{
    if (--db->depth == 0)
        end_transaction(db);
    else if (!db_has_failed(db))
        error_set(&db->failure, ERROR_STORAGE);
}

static void stamp_version(struct db *db, int64_t version)
{
    AUTO_FREE char *stamp = xasprintf("PRAGMA user_version = %lld", (long long)version);
    if (!db_has_failed(db))
        execute(db, stamp);
}

/* A durable commit syncs the whole log, but only if it writes something. */
void db_sync(struct db *db)
{
    db_begin(db, DB_DURABLE);
    stamp_version(db, db_number(db, "PRAGMA user_version"));
    db_run(db, "COMMIT");
    db->depth--;
    end_transaction(db);
}

/*
 * Before 3.51.3, SQLite loses commits if one connection starts the log afresh just as another
 * begins a checkpoint (the "WAL-reset bug"). So nobody may write meanwhile. A FULL checkpoint won't
 * do, since it goes on without the write lock if it can't get it. If another is writing now, the
 * checkpoint falls to that one. The one at closing is safe: it has the file to itself.
 */
static int checkpoint_if_due(void *context, sqlite3 *sqlite, const char *name, int pages)
{
    struct db *db = context;
    if (pages < LOG_PAGES_MAX)
        return SQLITE_OK;
    if (!db->doorkeeper &&
        sqlite3_open_v2(sqlite3_db_filename(sqlite, name), &db->doorkeeper,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK) {
        sqlite3_close(TAKE(db->doorkeeper));
    } else if (sqlite3_exec(db->doorkeeper, "BEGIN IMMEDIATE", NULL, NULL, NULL) == SQLITE_OK) {
        sqlite3_wal_checkpoint(sqlite, name);
        sqlite3_exec(db->doorkeeper, "ROLLBACK", NULL, NULL, NULL);
    }
    return SQLITE_OK;
}

static int refuse_other_checkpoints(void *context, int action, const char *name, const char *value,
                                    const char *schema, const char *trigger)
{
    (void)context, (void)value, (void)schema, (void)trigger;
    return action == SQLITE_PRAGMA && strstr(name, "checkpoint") ? SQLITE_DENY : SQLITE_OK;
}

/* Two processes that switch a new file at once get "busy" without the usual wait. */
static void use_write_ahead_log(struct db *db)
{
    struct patience patience = patience_for(BUSY_TIMEOUT_MS, NULL);
    int result;
    do
        result = sqlite3_exec(db->sqlite, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
    while (result == SQLITE_BUSY && patience_sleep(patience, BUSY_PAUSE_MS));
    if (result != SQLITE_OK)
        note_failure(db);
}

static bool migrate(struct db *db, const struct migration *migrations, size_t count,
                    struct error *error)
{
    int newest = migrations[count - 1].version;
    int64_t version = db_number(db, "PRAGMA user_version");
    if (!db_check(db, error))
        return false;
    if (version > newest)
        return failf(error, ERROR_NEWER_FORMAT,
                     _("A newer Krog wrote %s, so it was left untouched. Upgrade Krog to open it."),
                     db->path);

    /* Also for a file that is up to date: a copy made by VACUUM INTO has lost the mode. */
    use_write_ahead_log(db);
    if (version == newest)
        return db_check(db, error);

    db_begin(db, DB_DURABLE);
    version = db_number(db, "PRAGMA user_version"); /* another process may have been quicker */
    for (size_t i = 0; i < count && !db_has_failed(db); i++)
        if (migrations[i].version > version)
            execute(db, migrations[i].sql);
    if (version < newest)
        stamp_version(db, newest);
    return db_commit(db, error);
}

static void call_folded(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
    const char *text = (const char *)sqlite3_value_text(values[0]);
    if (text)
        sqlite3_result_text(context, text_folded(text), -1, free);
}

/* Else each of its allocations takes a lock that all threads share. */
static void keep_no_statistics(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, false);
}

struct db *db_open(const char *path, const struct migration *migrations, size_t count,
                   struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, keep_no_statistics);
    OWNED(db) *db = xcalloc(1, sizeof *db);
    db->path = xstrdup(path);
    /* Made without opening it, since closing a descriptor drops this process's locks on a file. */
    if (!text_equal(path, ":memory:") && !file_exists(path))
        mknod(path, S_IFREG | S_IRUSR | S_IWUSR, 0);

    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(path, &db->sqlite, flags, NULL) != SQLITE_OK)
        note_failure(db);
    if (!db_check(db, error))
        return NULL;
    sqlite3_create_function(db->sqlite, "folded", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                            call_folded, NULL, NULL);
    sqlite3_busy_timeout(db->sqlite, BUSY_TIMEOUT_MS);
    sqlite3_wal_hook(db->sqlite, checkpoint_if_due, db);
    sqlite3_set_authorizer(db->sqlite, refuse_other_checkpoints, NULL);
    execute(db, "PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY");
    return migrate(db, migrations, count, error) ? TAKE(db) : NULL;
}

void db_free(struct db *db)
{
    while (db->slots) {
        struct statement_slot *slot = db->slots;
        db->slots = slot->next;
        sqlite3_finalize(slot->statement);
        free(slot);
    }
    sqlite3_close(db->doorkeeper);
    sqlite3_close(db->sqlite);
    free(db->path);
    free(db);
}

struct rows db_hold_still(struct db *db)
{
    struct rows rows = db_query(db, "SELECT 1 FROM sqlite_schema");
    rows_next(&rows);
    return rows;
}

struct db_value db_int(int64_t number)
{
    return (struct db_value){.type = DB_INT, .number = number};
}

struct db_value db_amount(struct amount amount)
{
    return db_int(amount.minor);
}

struct db_value db_text(const char *text)
{
    return (struct db_value){.type = text ? DB_TEXT : DB_NULL, .data = text};
}

struct db_value db_blob(const void *bytes, size_t length)
{
    return (struct db_value){bytes ? DB_BLOB : DB_NULL, (int64_t)length, bytes};
}

struct db_value db_key(const struct key *key)
{
    return db_blob(key, sizeof *key);
}

struct db_value db_digest(const struct digest *digest)
{
    return db_blob(digest, sizeof *digest);
}

static struct statement_slot *find_slot(struct db *db, const char *sql)
{
    for (struct statement_slot *slot = db->slots; slot; slot = slot->next)
        if (slot->sql == sql && !slot->running)
            return slot;

    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(db->sqlite, sql, -1, &statement, NULL) != SQLITE_OK)
        return NULL;
    struct statement_slot *slot = xmalloc(sizeof *slot);
    *slot = (struct statement_slot){.sql = sql, .statement = statement, .next = db->slots};
    db->slots = slot;
    return slot;
}

static int bind_value(sqlite3_stmt *statement, int index, const struct db_value *value)
{
    switch (value->type) {
    case DB_INT:
        return sqlite3_bind_int64(statement, index, value->number);
    case DB_TEXT:
        return sqlite3_bind_text(statement, index, value->data, -1, SQLITE_TRANSIENT);
    case DB_BLOB:
        return sqlite3_bind_blob(statement, index, value->data, (int)value->number,
                                 SQLITE_TRANSIENT);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

struct rows db_query_values(struct db *db, const char *sql, const struct db_value *values)
{
    /* SQLite may have rolled back by itself, and what follows would then commit alone. */
    if (db_has_failed(db) && db->depth > 0)
        return (struct rows){.db = db};
    struct statement_slot *slot = find_slot(db, sql);
    bool ready = slot != NULL;
    for (int i = 0; ready && i < sqlite3_bind_parameter_count(slot->statement); i++)
        ready = bind_value(slot->statement, i + 1, &values[i]) == SQLITE_OK;
    if (!ready) {
        note_failure(db);
        return (struct rows){.db = db};
    }
    slot->running = true;
    return (struct rows){.db = db, .slot = slot};
}

int64_t db_run_values(struct db *db, const char *sql, const struct db_value *values)
{
    SCOPED(rows) rows = db_query_values(db, sql, values);
    while (rows_next(&rows))
        continue;
    return db_has_failed(db) ? 0 : sqlite3_changes64(db->sqlite);
}

int64_t db_number_values(struct db *db, const char *sql, const struct db_value *values)
{
    SCOPED(rows) rows = db_query_values(db, sql, values);
    return rows_next(&rows) ? rows_int(&rows, 0) : 0;
}

bool rows_next(struct rows *rows)
{
    if (!rows->slot)
        return false;
    int result = sqlite3_step(rows->slot->statement);
    if (result == SQLITE_ROW)
        return true;
    if (result != SQLITE_DONE)
        note_failure(rows->db);
    rows_clear(rows);
    return false;
}

void rows_clear(struct rows *rows)
{
    if (!rows->slot)
        return;
    if (sqlite3_reset(rows->slot->statement) != SQLITE_OK)
        note_failure(rows->db);
    rows->slot->running = false;
    rows->slot = NULL;
}

bool rows_is_null(const struct rows *rows, int column)
{
    return sqlite3_column_type(rows->slot->statement, column) == SQLITE_NULL;
}

int64_t rows_int(const struct rows *rows, int column)
{
    return sqlite3_column_int64(rows->slot->statement, column);
}

const char *rows_text(const struct rows *rows, int column)
{
    const char *text = (const char *)sqlite3_column_text(rows->slot->statement, column);
    return text ? text : "";
}

void rows_blob(const struct rows *rows, int column, void *bytes, size_t length)
{
    const void *blob = sqlite3_column_blob(rows->slot->statement, column);
    if (blob && (size_t)sqlite3_column_bytes(rows->slot->statement, column) == length)
        memcpy(bytes, blob, length);
    else
        memset(bytes, 0, length);
}

struct amount rows_amount(const struct rows *rows, int column)
{
    return (struct amount){rows_int(rows, column)};
}

struct key rows_key(const struct rows *rows, int column)
{
    struct key key;
    rows_blob(rows, column, &key, sizeof key);
    return key;
}

struct digest rows_digest(const struct rows *rows, int column)
{
    struct digest digest;
    rows_blob(rows, column, &digest, sizeof digest);
    return digest;
}

struct event *rows_event(const struct rows *rows, int column)
{
    const char *text = rows_text(rows, column);
    return event_parse(text, strlen(text));
}
