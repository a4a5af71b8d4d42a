/* The tables in a backup that has been opened. */
#include "base/json.h"
#include "base/json_write.h"
#include "fuzz/fuzz.h"
#include "wallet/home/backup_tables.h"
#include "wallet/home/schema.h"

/* Restores the text and writes what the tables then hold; false if it is refused. */
static bool pass_through(struct db *db, const char *text, size_t length, struct buf *out)
{
    OWNED(cJSON) *json = json_parse(text, length);
    db_begin(db, DB_REPEATABLE);
    bool is_restored = backup_tables_restore(db, json);
    json_open_object(out, NULL);
    backup_tables_write(out, db);
    json_close_object(out);
    db_rollback(db);
    return db_check(db, NULL) && is_restored;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct db *db;
    if (!db)
        db = schema_open(":memory:", NULL);
    SCOPED(buf) first = {0};
    SCOPED(buf) second = {0};
    if (pass_through(db, (const char *)data, size, &first))
        INSIST(pass_through(db, first.data, first.length, &second) &&
               text_equal(first.data, second.data));
    return 0;
}
