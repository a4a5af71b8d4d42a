#include "store/state_rows.h"

#include "base/memory.h"

const char traces_schema_2[] =
    "CREATE TABLE traces (name BLOB PRIMARY KEY, bytes BLOB NOT NULL) WITHOUT ROWID;";

static void read_bytes(const struct rows *rows, struct buf *bytes)
{
    size_t size = (size_t)rows_int(rows, 1);
    rows_blob(rows, 0, buf_extend(bytes, size), size);
}

static void recall(void *db, const struct trace_name *name, struct buf *bytes)
{
    SCOPED(rows) rows = db_query(db, "SELECT bytes, length(bytes) FROM traces WHERE name = ?1",
                                 db_blob(name, sizeof *name));
    if (rows_next(&rows))
        read_bytes(&rows, bytes);
}

static void list(void *db, enum trace_kind kind, struct trace_set *set)
{
    uint8_t bounds[] = {(uint8_t)kind, (uint8_t)(kind + 1)};
    SCOPED(rows) rows =
        db_query(db, "SELECT bytes, length(bytes), name FROM traces WHERE name > ?1 AND name < ?2",
                 db_blob(&bounds[0], 1), db_blob(&bounds[1], 1));
    while (rows_next(&rows)) {
        SCOPED(buf) bytes = {0};
        struct trace_name name;
        read_bytes(&rows, &bytes);
        rows_blob(&rows, 2, &name, sizeof name);
        if (name.bytes[0] == kind)
            trace_set_put(set, &name, bytes.data, bytes.length);
    }
}

struct archive traces_archive(struct db *db)
{
    return (struct archive){recall, list, db};
}

/* In the table's order, so that each page is touched once. */
void traces_store(struct db *db, const struct trace_set *traces)
{
    AUTO_FREE const struct trace **sorted = trace_set_sorted(traces);
    for (size_t i = 0; i < traces->count; i++) {
        struct db_value name = db_blob(&sorted[i]->name, sizeof sorted[i]->name);
        if (sorted[i]->size == 0)
            db_run(db, "DELETE FROM traces WHERE name = ?1", name);
        else
            db_run(db, "REPLACE INTO traces VALUES (?1, ?2)", name,
                   db_blob(sorted[i]->bytes, sorted[i]->size));
    }
}
