/* Transactions, failures and versions of the database. */
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "store/db.h"
#include "support/unit.h"

#include <sqlite3.h>

static const struct migration steps[] = {
    {1, "CREATE TABLE t (a UNIQUE)"},
    {2, "ALTER TABLE t ADD b DEFAULT 7"},
    {3, "ALTER TABLE t ADD c; nonsense"},
};

static int make_path(void **state)
{
    char folder[] = "/tmp/krog-test-XXXXXX";
    *state = xasprintf("%s/db", mkdtemp(folder));
    return 0;
}

static int remove_path(void **state)
{
    AUTO_FREE char *path = *state;
    *strrchr(path, '/') = '\0';
    folder_remove(path);
    return 0;
}

static void store_one(const char *path, size_t versions)
{
    OWNED(db) *db = db_open(path, steps, versions, NULL);
    assert_non_null(db);
    assert_int_equal(db_run(db, "INSERT INTO t (a) VALUES (?1)", db_text("'); DROP TABLE t")), 1);
}

static void an_older_file_is_migrated_whole_or_not_at_all(void **state)
{
    store_one(*state, 1);
    assert_null(db_open(*state, steps, 3, NULL));
    OWNED(db) *db = db_open(*state, steps, 2, NULL);
    assert_non_null(db);
    assert_int_equal(db_number(db, "SELECT b FROM t WHERE a = ?1", db_text("'); DROP TABLE t")), 7);
}

static void a_copy_gets_its_write_ahead_log_back(void **state)
{
    AUTO_FREE char *path = xasprintf("%s-copy", (char *)*state);
    OWNED(db) *original = db_open(*state, steps, 2, NULL);
    db_run(original, "VACUUM INTO ?1", db_text(path));
    OWNED(db) *copy = db_open(path, steps, 2, NULL);
    SCOPED(rows) rows = db_query(copy, "PRAGMA journal_mode");
    assert_true(rows_next(&rows));
    assert_string_equal(rows_text(&rows, 0), "wal");
}

static void a_newer_file_is_refused_untouched(void **state)
{
    store_one(*state, 2);
    SCOPED(buf) before = {0};
    SCOPED(buf) after = {0};
    struct error error;
    assert_true(file_read(*state, SIZE_MAX - 1, &before, NULL));
    assert_null(db_open(*state, steps, 1, &error));
    assert_int_equal(error.code, ERROR_NEWER_FORMAT);
    assert_true(file_read(*state, SIZE_MAX - 1, &after, NULL));
    assert_int_equal(before.length, after.length);
    assert_memory_equal(before.data, after.data, before.length);
}

static void one_failure_takes_back_the_whole_transaction(void **state)
{
    OWNED(db) *db = db_open(*state, steps, 1, NULL);
    db_begin(db, DB_DURABLE);
    db_run(db, "INSERT INTO t VALUES (1)");
    db_begin(db, DB_REPEATABLE);
    db_run(db, "INSERT OR ROLLBACK INTO t VALUES (1)");
    assert_false(db_commit(db, NULL));
    db_run(db, "INSERT INTO t VALUES (2)");
    assert_false(db_commit(db, NULL));
    assert_int_equal(db_number(db, "SELECT count(*) FROM t"), 0);
    assert_true(db_check(db, NULL));
}

static void a_commit_is_durable_unless_it_says_otherwise(void **state)
{
    enum {
        NORMAL = 1,
        FULL = 2
    };
    OWNED(db) *db = db_open(*state, steps, 1, NULL);
    const char *mode = "SELECT synchronous FROM pragma_synchronous";
    db_begin(db, DB_REPEATABLE);
    assert_int_equal(db_number(db, mode), NORMAL);
    db_rollback(db);
    assert_int_equal(db_number(db, mode), FULL);
}

static void a_statement_can_run_inside_itself(void **state)
{
    OWNED(db) *db = db_open(*state, steps, 1, NULL);
    const char *above = "SELECT a FROM t WHERE a > ?1 ORDER BY a";
    db_run(db, "INSERT INTO t VALUES (1), (2), (3)");
    SCOPED(rows) rows = db_query(db, above, db_int(0));
    int64_t sum = 0;
    while (rows_next(&rows))
        sum += db_number(db, above, db_int(rows_int(&rows, 0)));
    assert_int_equal(sum, 2 + 3);
}

static void statements_can_fold_text(void **state)
{
    OWNED(db) *db = db_open(*state, steps, 1, NULL);
    assert_true(
        db_number(db, "SELECT folded(?1) = 'caj' AND folded(NULL) IS NULL", db_text("Čaj")));
}

#define WITH_PATH(test) cmocka_unit_test_setup_teardown(test, make_path, remove_path)

/* A file system that tries to write whenever a checkpoint has read the log's header. */
static struct {
    sqlite3_vfs *real;
    sqlite3_vfs vfs;
    sqlite3_io_methods methods;
    int (*lock)(sqlite3_file *file, int offset, int count, int flags);
    sqlite3 *writer;
    size_t checkpoints;
    size_t writes;
} spy;

static int spy_on_lock(sqlite3_file *file, int offset, int count, int flags)
{
    const int first_read_lock = 3;
    if (offset == first_read_lock && flags == (SQLITE_SHM_LOCK | SQLITE_SHM_EXCLUSIVE)) {
        spy.checkpoints++;
        spy.writes +=
            sqlite3_exec(spy.writer, "INSERT INTO t VALUES (NULL)", NULL, NULL, NULL) == SQLITE_OK;
    }
    return spy.lock(file, offset, count, flags);
}

static int spy_on_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                       int *given)
{
    (void)vfs;
    int result = spy.real->xOpen(spy.real, name, file, flags, given);
    if (result == SQLITE_OK && flags & SQLITE_OPEN_MAIN_DB) {
        spy.methods = *file->pMethods;
        spy.lock = spy.methods.xShmLock;
        spy.methods.xShmLock = spy_on_lock;
        file->pMethods = &spy.methods;
    }
    return result;
}

static void nobody_can_write_during_a_checkpoint(void **state)
{
    sqlite3_open(*state, &spy.writer);
    sqlite3_exec(spy.writer, "PRAGMA page_size = 512; VACUUM", NULL, NULL, NULL);
    spy.real = sqlite3_vfs_find(NULL);
    spy.vfs = *spy.real;
    spy.vfs.zName = "spy";
    spy.vfs.xOpen = spy_on_open;
    sqlite3_vfs_register(&spy.vfs, true);

    OWNED(db) *db = db_open(*state, steps, 1, NULL);
    for (size_t round = 1; round <= 2; round++) {
        db_run(db, "INSERT INTO t VALUES (randomblob(3000000))");
        db_sync(db);
        assert_true(db_check(db, NULL));
        assert_int_equal(spy.checkpoints, round);
    }
    assert_int_equal(spy.writes, 0);
    assert_int_equal(sqlite3_exec(spy.writer, "DELETE FROM t", NULL, NULL, NULL), SQLITE_OK);
    db_run(db, "PRAGMA wal_autocheckpoint = 1");
    assert_false(db_check(db, NULL));
    db_free(TAKE(db));
    sqlite3_close(spy.writer);
    sqlite3_vfs_unregister(&spy.vfs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_PATH(an_older_file_is_migrated_whole_or_not_at_all),
        WITH_PATH(a_copy_gets_its_write_ahead_log_back),
        WITH_PATH(a_newer_file_is_refused_untouched),
        WITH_PATH(one_failure_takes_back_the_whole_transaction),
        WITH_PATH(a_commit_is_durable_unless_it_says_otherwise),
        WITH_PATH(nobody_can_write_during_a_checkpoint),
        WITH_PATH(a_statement_can_run_inside_itself),
        WITH_PATH(statements_can_fold_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
